#include "check/gomp/target_task.h"

#include <atomic>

#include "check/events/driver_listener.h"
#include "check/gomp/queues.h"
#include "check/report/findings.h"
#include "check/report/source_files.h"
#include "common/base/fortran_names.h"
#include "common/base/text.h"

namespace tenure::check::gomp {
namespace {

constinit std::atomic<bool> has_dependent_host_tasks = false;

/// The list has counts, and then the addresses of each kind. Its longer form begins with zero.
std::vector<Dependence> read_dependences(void** list) {
  if (list == nullptr)
    return {};
  const auto number = [&](size_t index) { return reinterpret_cast<size_t>(list[index]); };
  const bool is_long = number(0) == 0;
  const size_t count = number(is_long ? 1 : 0);
  // Those of `mutexinoutset` do not overlap, so the order in which they came is taken as promised.
  const size_t writers = is_long ? number(2) + number(3) : number(1);
  const size_t addresses = is_long ? writers + number(4) : count;
  std::vector<Dependence> dependences{{nullptr, false}};
  for (size_t index = 0; index < count; ++index) {
    void* const entry = list[(is_long ? 5 : 2) + index];
    if (index < addresses) {
      dependences.push_back({entry, index < writers});
    } else {  // A `depobj` is an address and a kind.
      constexpr uintptr_t kIn = 1;
      const auto* const object = static_cast<void**>(entry);
      dependences.push_back({object[0], reinterpret_cast<uintptr_t>(object[1]) != kIn});
    }
  }
  return dependences;
}

/// gfortran 12 drops `depend` from a combined construct. That does no harm, since its libgomp also
/// ignores `nowait` on NVIDIA. `end` is the directive's last line.
bool may_have_lost_dependences(const SourceFrame& end) {
  if (end.is_known() && !is_fortran_file(end.file))
    return false;
  for (int number = end.line;; --number) {
    const std::optional<std::string> text = source_line(end.file, number);
    const std::string line = to_lower(text.value_or(""));
    if (!text || line.find("depend") != std::string::npos)
      return true;
    if (line.find("target") != std::string::npos)
      return false;
  }
}

void stand_in(void* arguments) {
  const std::unique_ptr<const Promise> promise(*static_cast<const Promise**>(arguments));
  Queues::get().wait_for(*promise);
}

}  // namespace

void TargetTask::note_dependent_host_task() { has_dependent_host_tasks = true; }

void TargetTask::wait_for(void** dependences) {
  TENURE_GOMP(GOMP_taskwait_depend)(dependences);
  // A program may use libgomp for the host alone, and get its order from CUDA's streams.
  if (driver_listener != nullptr)
    Queues::get().submit(read_dependences(dependences), false);
}

TargetTask::TargetTask(const SourceFrame& directive, void** dependences, bool has_nowait)
    : dependences_(dependences) {
  std::vector<Dependence> list = read_dependences(dependences);
  if (list.empty() && may_have_lost_dependences(directive))
    list = {{nullptr, true}};
  const bool is_deferred = has_nowait && (list.empty() || !has_dependent_host_tasks);
  if (has_nowait && !is_deferred)
    findings::note_limit(
        "the host's tasks have dependences, so no race with GCC's `nowait` constructs that have "
        "some was looked for");
  if (dependences != nullptr && !is_deferred)
    TENURE_GOMP(GOMP_taskwait_depend)(dependences);
  promise_ = Queues::get().submit(list, is_deferred);
  if (is_deferred)
    for_stand_in_ = std::make_unique<Promise>(*promise_);
}

TargetTask::~TargetTask() {
  if (!for_stand_in_)
    return;
  void* promise = for_stand_in_.release();
  size_t size = 0;
  uint16_t kind = kValue;
  void* no_launch = nullptr;
  TENURE_GOMP(GOMP_target_ext)(kOpenmpsHost, stand_in, 1, &promise, &size, &kind, kNowait,
                               dependences_, &no_launch);
}

}  // namespace tenure::check::gomp
