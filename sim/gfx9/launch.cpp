#include "sim/gfx9/launch.h"

#include "sim/core/driver.h"
#include "sim/core/memory_view.h"
#include "sim/gfx9/work_group.h"

namespace tenure::sim::gfx9 {

std::optional<LaunchFault> run(Driver& driver, const Launch& launch) {
  const auto groups_in = [](uint32_t items, uint32_t group) { return (items - 1) / group + 1; };
  const Dim3 groups{groups_in(launch.grid.x, launch.group.x),
                    groups_in(launch.grid.y, launch.group.y),
                    groups_in(launch.grid.z, launch.group.z)};

  std::optional<LaunchFault> first_fault;
  driver.workers().run(groups.volume(), [&](BlockQueue& queue) {
    MemoryView memory(driver.memory(), launch.device);
    const auto is_stopped = [&] { return queue.is_stopped() || *launch.cancelled; };
    while (const std::optional<uint64_t> index = queue.next()) {
      std::optional<LaunchFault> fault = run_group(launch, groups.at(*index), memory, is_stopped);
      if ((fault || is_stopped()) && queue.stop())
        first_fault = std::move(fault);
    }
  });
  return first_fault;
}

}  // namespace tenure::sim::gfx9
