#include "check/costs/kernel_cost.h"

#include <fmt/core.h>

#include "check/report/source_files.h"

namespace tenure::check {
namespace {

std::string_view without_parameters(std::string_view function) {
  const size_t close = function.rfind(')');
  if (close == std::string_view::npos || function.find_first_of(":>", close) != std::string::npos)
    return function;
  int depth = 0;
  for (size_t at = close; at > 0; --at) {
    depth += (function[at] == ')') - (function[at] == '(');
    if (depth == 0)
      return function.substr(0, at);
  }
  return function;
}

}  // namespace

void Launches::add(uint64_t more, const Grid& grid) {
  const auto size_of = [](const Grid& one) {
    return std::tuple(one.teams.volume() * one.threads.volume(), one.footprint.shared_bytes,
                      one.threads.volume(), one.threads.x, one.threads.y, one.teams.x, one.teams.y);
  };
  have_one_size &= count == 0 || size_of(grid) == size_of(largest);
  if (size_of(grid) > size_of(largest))
    largest = grid;
  count += more;
}

std::string location_of(const SourceFrame& place) {
  return place.is_known() ? fmt::format("{}:{}", short_path(place.file), place.line) : "";
}

std::string Advice::with_place() const {
  return place.is_known() ? fmt::format("{}: {}", location_of(place), text) : text;
}

std::string KernelCost::name() const {
  // The line tells overloads apart.
  if (place.is_known())
    return fmt::format("{} at {}", without_parameters(place.function), location_of(place));
  return place.line != 0 ? fmt::format("{} at line {}", place.function, place.line)
                         : place.function;
}

uint64_t KernelCost::weight() const {
  uint64_t sum = 0;
  for (const LineCost& line : lines)
    sum += line.weight;
  return sum;
}

double KernelCost::active_lanes() const {
  return static_cast<double>(lanes) / std::max<uint64_t>(instructions * launches.warp_size, 1);
}

std::optional<double> KernelCost::runtime_share() const {
  if (!place.is_known() || (!launches.mode && !launches.is_gccs()))
    return std::nullopt;
  uint64_t sum = 0;
  for (const LineCost& line : lines)
    sum += line.is_runtimes ? line.instructions : 0;
  return static_cast<double>(sum) / instructions;
}

std::optional<double> KernelCost::occupancy() const {
  const auto& [teams, threads, footprint] = launches.largest;
  if (!footprint.registers)
    return std::nullopt;
  const uint64_t warps = (threads.volume() + launches.warp_size - 1) / launches.warp_size;
  return static_cast<double>(footprint.residency.teams() * warps) /
         footprint.warps_per_multiprocessor;
}

OccupancyLimit KernelCost::occupancy_limit() const {
  const Residency& residency = launches.largest.footprint.residency;
  if (occupancy().value_or(1) == 1)
    return OccupancyLimit::kNone;
  if (residency.teams() == residency.by_size)
    return OccupancyLimit::kTeamSize;
  return residency.teams() == residency.by_shared_memory ? OccupancyLimit::kSharedMemory
                                                         : OccupancyLimit::kRegisters;
}

Turnout KernelCost::workforce() const {
  const uint64_t teams = std::max<uint64_t>(busiest.teams, 1);
  // An average over launches of several sizes would describe none of them.
  const uint64_t in_one = launches.have_one_size ? (teams + launches.count - 1) / launches.count
                                                 : std::min(teams, launches.largest.teams.volume());
  return {(busiest.threads * in_one + teams - 1) / teams, in_one};
}

}  // namespace tenure::check
