#include "check/report/interruption.h"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "check/report/findings.h"

namespace tenure::interruption {
namespace {

constinit std::atomic<int> pending_signal = 0;
constinit std::atomic<int> deferrals = 0;
/// A forked child has our handler and our counts, but none of the kernels.
constinit std::atomic<pid_t> deferring_process = 0;

void end_process(int signal) {
  std::signal(signal, SIG_DFL);
  kill(getpid(), signal);
}

void on_signal(int signal) {
  pending_signal = signal;
  if (deferrals == 0 || deferring_process != getpid())
    end_process(signal);
}

void install_handlers() {
  deferring_process = getpid();
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL)
      continue;
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

bool is_pending() { return pending_signal.load(std::memory_order_relaxed) != 0; }

Deferral::Deferral() {
  [[maybe_unused]] static const bool is_installed = (install_handlers(), true);
  ++deferrals;
}

Deferral::~Deferral() {
  if (!is_pending()) {
    // The handler may have come between these two.
    if (--deferrals == 0 && is_pending())
      end_process(pending_signal);
    return;
  }
  // The count stays above zero until the files are complete, in case the signal comes twice.
  for (int others = deferrals; others > 1;)
    if (deferrals.compare_exchange_weak(others, others - 1))
      // The program must not go on with what this kernel has left undone.
      for (;;)
        pause();
  findings::conclude_as_interrupted();
  end_process(pending_signal);
}

}  // namespace tenure::interruption
