#include "sim/gfx9/launch.h"

#include "sim/gfx9/work_group.h"
#include "sim/lanes/grid.h"

namespace tenure::sim::gfx9 {
namespace {

KernelLaunch describe(const Launch& launch) {
  return {.symbol = launch.symbol,
          .device = launch.device,
          .teams = launch.groups(),
          .threads = launch.group,
          .warp_size = kLanes,
          .footprint = launch.footprint,
          .hides = {.team_atomics = true, .barriers = launch.most_group_size <= kLanes},
          .identity = launch.identity,
          .locate = launch.locate,
          .find_variable = launch.find_variable};
}

}  // namespace

std::optional<LaunchFault> run(Driver& driver, const Launch& launch, Past& past) {
  return run_grid<WorkGroup, LaunchFault>(driver, launch, launch.groups(), describe, past);
}

}  // namespace tenure::sim::gfx9
