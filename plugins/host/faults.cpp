#include "plugins/host/faults.h"

#include <dlfcn.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <vector>

#include "common/base/immortal.h"
#include "common/base/kernel_names.h"
#include "common/base/text.h"
#include "common/events/findings.h"
#include "common/os/fault_handler.h"
#include "plugins/host/checked_memory.h"
#include "plugins/host/source_line.h"

namespace tenure::host {
namespace {

struct Running {
  Running();

  std::mutex mutex;
  std::vector<const RunningKernel*> kernels;
};

Running& running() {
  static Immortal<Running> instance;
  return *instance;
}

Running::Running() {
  const auto unlock = [] { running().mutex.unlock(); };
  pthread_atfork([] { running().mutex.lock(); }, unlock, unlock);
}

/// The innermost address of this thread's stack that is in an image, or 0. The fault at `pc` may be
/// in memcpy, or in some other library.
uintptr_t address_in_image(uintptr_t pc) {
  if (is_in_image(pc))
    return pc;
  uintptr_t found = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        // A caller's address is the one after its call.
        const uintptr_t call = _Unwind_GetIP(frame) - 1;
        if (!is_in_image(call))
          return _URC_NO_REASON;
        *static_cast<uintptr_t*>(result) = call;
        return _URC_END_OF_STACK;
      },
      &found);
  return found;
}

std::string describe_place(uintptr_t address) {
  std::string place = RunningKernel::describe_all();
  if (address == 0 || place.empty())
    return "code outside any target region";
  using Query = int();
  auto* team = reinterpret_cast<Query*>(dlsym(RTLD_DEFAULT, "omp_get_team_num"));
  auto* thread = reinterpret_cast<Query*>(dlsym(RTLD_DEFAULT, "omp_get_thread_num"));
  if (team != nullptr && thread != nullptr)
    place += fmt::format(", team {}, thread {}", team(), thread());
  return place;
}

std::optional<Mistake> diagnose(const HostFault& fault) {
  const DeviceAddress address(fault.address);
  const std::optional<Extent> extent = checked_extent_at(address);
  if (!extent && !is_in_image(fault.instruction))
    return std::nullopt;

  // The processor does not say how wide the access was.
  const std::string action = fmt::format("{} at {}", fault.action, address);
  if (extent)
    return misused_allocation(action, address.value(), 1, *extent);
  if (!fault.is_address_named)
    return Mistake{FindingKind::kOutOfBounds, "a wild pointer, or a misaligned vector access", "",
                   "check that the pointer was initialised; if the data needs more alignment than "
                   "its size has, set TENURE_CHECK_ALIGNMENT=64"};
  if (address.value() < kNullPageEnd)
    return null_pointer(action);
  return wild_pointer(action, "no allocation is near that address",
                      "check the index, and that the pointer was initialised");
}

// This allocates only once the fault is known to be ours, and so not inside malloc. Nor does the
// code that holds the table's lock touch a guard.
std::optional<std::string> explain(const HostFault& fault) {
  const std::optional<Mistake> mistake = diagnose(fault);
  if (!mistake)
    return std::nullopt;
  const uintptr_t address = address_in_image(fault.instruction);
  return findings::record(*mistake, describe_place(address),
                          address != 0 ? source_line_of(address) : "");
}

}  // namespace

void explain_faults() { explain_faults_with(explain); }

std::string describe_launch(const backend::Kernel& kernel, int ordinal) {
  return fmt::format("{} on {}", describe_kernel(kernel.properties().name), device_label(ordinal));
}

RunningKernel::RunningKernel(const backend::Kernel& kernel, int ordinal)
    : kernel_(kernel), ordinal_(ordinal), launcher_(pthread_self()) {
  const std::lock_guard guard(running().mutex);
  running().kernels.push_back(this);
}

RunningKernel::~RunningKernel() {
  const std::lock_guard guard(running().mutex);
  std::erase(running().kernels, this);
}

std::string RunningKernel::describe_all() {
  const std::lock_guard guard(running().mutex);
  std::vector<std::string> candidates;
  for (const RunningKernel* one : running().kernels) {
    std::string text = describe_launch(one->kernel_, one->ordinal_);
    if (one->launcher_ == pthread_self())
      return text;
    // A team's other threads do not know whose they are.
    if (std::ranges::count(candidates, text) == 0)
      candidates.push_back(std::move(text));
  }
  return join(candidates, " or ");
}

}  // namespace tenure::host
