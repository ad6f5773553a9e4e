#include "common/os/fault_handler.h"

#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "common/os/messages.h"

namespace tenure {
namespace {

/// The host device's checks have one, and so do the runtime and each software GPU's checker.
constinit std::array<std::atomic<FaultExplainer>, 4> explainers{};
/// By signal.
constinit std::array<struct sigaction, NSIG> earlier_actions{};

HostFault describe(const siginfo_t& signal, const mcontext_t& machine, bool may_be_expected) {
  HostFault fault{.address = reinterpret_cast<uintptr_t>(signal.si_addr),
                  .is_address_named = signal.si_code != SI_KERNEL,
                  .is_unmapped = signal.si_code == SEGV_MAPERR,
                  .may_be_expected = may_be_expected};
#ifdef __x86_64__
  constexpr greg_t kWriteBit = 2;
  fault.instruction = machine.gregs[REG_RIP];
  fault.action = (machine.gregs[REG_ERR] & kWriteBit) != 0 ? "write" : "read";
  fault.registers = {reinterpret_cast<const uintptr_t*>(machine.gregs), REG_RSP};
#else
  fault.instruction = machine.pc;
  fault.registers = {reinterpret_cast<const uintptr_t*>(machine.regs), std::size(machine.regs)};
#endif
  return fault;
}

void on_fault(int number, siginfo_t* fault, void* context) {
  const struct sigaction& earlier = earlier_actions[number];
  const bool has_handler = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
  // Otherwise another process, or raise, sent it.
  const bool is_real = fault->si_code > 0;

  for (const FaultExplainer explain : explainers) {
    if (explain == nullptr || !is_real)
      continue;
    if (const auto text = explain(
            describe(*fault, static_cast<ucontext_t*>(context)->uc_mcontext, has_handler))) {
      // Often a whole team makes the same mistake. The first thread speaks, and ends the process.
      static constinit std::atomic<bool> is_taken = false;
      while (is_taken.exchange(true))
        pause();
      print_error(*text);
      std::signal(number, SIG_DFL);
      return;
    }
  }

  if (!has_handler || (earlier.sa_flags & SA_RESETHAND) != 0) {
    // A real fault comes again by itself.
    sigaction(number, &earlier, nullptr);
    if (!is_real)
      std::raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, fault, context);
  } else {
    earlier.sa_handler(number);
  }
}

}  // namespace

void explain_faults_with(FaultExplainer explain) {
  [[maybe_unused]] static const bool is_installed = [] {
    for (const int number : {SIGSEGV, SIGBUS}) {
      // The program's handler gets the signals blocked as it asked for them.
      sigaction(number, nullptr, &earlier_actions[number]);
      struct sigaction action = earlier_actions[number];
      action.sa_sigaction = on_fault;
      action.sa_flags = (action.sa_flags & (SA_NODEFER | SA_RESTART)) | SA_SIGINFO | SA_ONSTACK;
      sigaction(number, &action, nullptr);
    }
    return true;
  }();
  for (std::atomic<FaultExplainer>& slot : explainers)
    if (FaultExplainer found = nullptr;
        slot.compare_exchange_strong(found, explain) || found == explain)
      return;
}

}  // namespace tenure
