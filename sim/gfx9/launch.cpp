#include "sim/gfx9/launch.h"

#include "sim/core/driver.h"
#include "sim/gfx9/work_group.h"

namespace tenure::sim::gfx9 {

std::optional<LaunchFault> run(Driver& driver, const Launch& launch, Past& past) {
  std::unique_ptr<KernelObserver> observer;
  if (Observer* const checks = driver.observer())
    observer = checks->begin_kernel({.symbol = launch.symbol,
                                     .device = launch.device,
                                     .teams = launch.groups(),
                                     .threads = launch.group,
                                     .warp_size = kLanes,
                                     .hides_ordering = true,
                                     .identity = launch.identity,
                                     .locate = launch.locate},
                                    past);

  std::optional<LaunchFault> first_fault;
  driver.workers().run(launch.groups().volume(), [&](BlockQueue& queue) {
    std::optional<uint64_t> index = queue.next();
    if (!index)
      return;
    WorkGroup group(driver.memory(), launch, queue, observer ? observer->observe_teams() : nullptr);
    for (; index; index = queue.next()) {
      std::optional<LaunchFault> fault = group.run(*index);
      if ((fault || *launch.cancelled) && queue.stop())
        first_fault = std::move(fault);
    }
  });
  if (observer)
    past = observer->finish();
  return observer && first_fault && first_fault->fault.is_mistake() ? std::nullopt : first_fault;
}

}  // namespace tenure::sim::gfx9
