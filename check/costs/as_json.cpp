#include <cmath>

#include "check/costs/formats.h"
#include "check/costs/words.h"
#include "check/report/formats.h"

namespace tenure::check {
namespace {

Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

double to_thousandths(double share) { return std::round(1000 * share) / 1000; }

Json json_of(const AccessCost& access, uint32_t warp_size) {
  const Traffic& traffic = access.traffic;
  const std::string steps(steps_of(access));
  Json json = {
      {"location", or_null(location_of(access.place))},
      {"space", access.is_global() ? "global" : "shared"},
      {"access", noun_of(access)},
      {"variable", or_null(access.variable)},
      {"requests", traffic.requests},
      {steps, traffic.steps},
      {"ideal_" + steps, traffic.ideal_steps},
      {"active_lanes", to_thousandths(1.0 * traffic.lanes / traffic.requests / warp_size)}};
  if (access.access == Access::kUpdate)
    json["collisions"] = access.collisions();
  return json;
}

Json json_of(const LineCost& line, uint32_t warp_size) {
  return {{"location", or_null(location_of(line.place))},
          {"instructions", line.instructions},
          {"active_lanes", to_thousandths(1.0 * line.lanes / line.instructions / warp_size)},
          {"in_runtime", line.is_runtimes}};
}

Json json_of(const KernelCost& kernel) {
  const Launches& launches = kernel.launches;
  const auto& [teams, threads, footprint] = launches.largest;
  const std::optional<double> runtime_share = kernel.runtime_share();
  Json json = {{"kernel", kernel.name()},
               {"symbol", launches.symbol},
               {"architecture", footprint.architecture},
               {"launches", launches.count},
               {"teams", teams.volume()},
               {"threads", threads.volume()},
               {"working_teams", kernel.workforce().teams},
               {"multiprocessors", footprint.multiprocessors},
               {"mode", launches.mode ? Json(name_of(*launches.mode)) : Json()},
               {"instructions", kernel.instructions},
               {"active_lanes", to_thousandths(kernel.active_lanes())},
               {"runtime_share", runtime_share ? Json(to_thousandths(*runtime_share)) : Json()},
               {"registers", or_null(footprint.registers)},
               {"shared_bytes", footprint.shared_bytes},
               {"scratch_bytes", or_null(footprint.scratch_bytes)},
               {"occupancy", or_null(kernel.occupancy())},
               {"occupancy_limit", or_null(name_of(kernel.occupancy_limit()))},
               {"advice", Json::array()},
               {"lines", Json::array()},
               {"statements", Json::array()}};
  for (const Advice& advice : kernel.advice)
    json["advice"].push_back(advice.with_place());
  for (const AccessCost& access : kernel.accesses)
    json["lines"].push_back(json_of(access, launches.warp_size));
  for (const LineCost& line : kernel.lines)
    if (line.instructions != 0)
      json["statements"].push_back(json_of(line, launches.warp_size));
  return json;
}

}  // namespace

std::string costs_as_json(std::span<const KernelCost> kernels) {
  Json all = Json::array();
  for (const KernelCost& kernel : kernels)
    all.push_back(json_of(kernel));
  return dump(all);
}

}  // namespace tenure::check
