#include "check/costs/words.h"

#include <fmt/core.h>

#include <cmath>

#include "check/costs/source_hints.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

std::string describe_extent(Dim3 extent, std::string_view noun) {
  if (extent.volume() == extent.x)
    return count_of(extent.x, noun);
  return extent.z == 1 ? fmt::format("{} x {} {}s", extent.x, extent.y, noun)
                       : fmt::format("{} x {} x {} {}s", extent.x, extent.y, extent.z, noun);
}

std::string describe_grid(const KernelCost& kernel, const Words& words) {
  const Launches& launches = kernel.launches;
  const auto& [teams, threads, footprint] = launches.largest;
  const uint64_t working = kernel.workforce().teams;
  std::string text =
      fmt::format("{}{} of {}", launches.have_one_size ? "" : "up to ",
                  describe_extent(teams, words.team), describe_extent(threads, "thread"));
  if (working < teams.volume())
    text += fmt::format(" ({} with work)", grouped(working));
  text += fmt::format(", for {} {} {}s",
                      working >= footprint.multiprocessors ? "all" : fmt::format("{} of", working),
                      footprint.multiprocessors, words.multiprocessor);
  return launches.mode ? fmt::format("{}; {} mode", text, name_of(*launches.mode)) : text;
}

std::string describe_resources(const KernelCost& kernel) {
  const Footprint& footprint = kernel.launches.largest.footprint;
  const auto amount = [](uint64_t bytes, std::string_view what) {
    return bytes == 0 ? fmt::format("no {}", what)
                      : fmt::format("{} of {}", format_size(bytes), what);
  };
  const std::string shared = amount(footprint.shared_bytes, "shared memory");
  if (!kernel.occupancy())
    return fmt::format("{}; the image has no machine code for {} to tell its registers", shared,
                       footprint.architecture);
  const OccupancyLimit limit = kernel.occupancy_limit();
  return fmt::format("{}, {}, {}; {} occupancy on {}{}{}",
                     count_of(*footprint.registers, "register"), shared,
                     amount(footprint.scratch_bytes.value_or(0), "scratch"),
                     percent(*kernel.occupancy()), footprint.architecture,
                     limit == OccupancyLimit::kNone ? "" : ", limited by ", name_of(limit));
}

std::string describe_instructions(const KernelCost& kernel) {
  const auto rounded = [](double share) { return percent(std::round(100 * share) / 100); };
  std::string text =
      fmt::format("{}, with {} of the lanes active", count_of(kernel.instructions, "instruction"),
                  rounded(kernel.active_lanes()));
  if (const std::optional<double> share = kernel.runtime_share())
    text += fmt::format("; {} are the device runtime's", rounded(*share));
  if (kernel.launches.may_vary)
    text += "; another run may differ, as its teams may wait for each other";
  return text;
}

}  // namespace

Words::Words(const KernelCost& kernel)
    : is_openmp(kernel.launches.mode || kernel.launches.is_gccs()),
      is_fortran(check::is_fortran(kernel.place)),
      team(is_openmp ? "team" : "block"),
      warp(kernel.launches.vendor == Vendor::kAmd ? "wave" : "warp"),
      multiprocessor(kernel.launches.vendor == Vendor::kAmd ? "compute unit" : "multiprocessor"),
      parallel_loop(is_fortran ? "parallel do" : "parallel for") {}

std::string Words::array(const AccessCost& access) const {
  if (access.variable.empty())
    return access.is_global() ? "an array" : "a shared array";
  return access.variable + (is_fortran ? "(:)" : "[]");
}

std::string grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun,
                     count == 1             ? ""
                     : noun.ends_with("ch") ? "es"
                                            : "s");
}

std::string percent(double share) { return fmt::format("{:g}%", std::round(1000 * share) / 10); }

std::string_view verb_of(const AccessCost& access) {
  return access.access == Access::kRead    ? "read"
         : access.access == Access::kWrite ? "write"
                                           : "update";
}

std::string_view noun_of(const AccessCost& access) {
  return access.access == Access::kRead    ? "load"
         : access.access == Access::kWrite ? "store"
                                           : "atomic";
}

std::string_view steps_of(const AccessCost& access) {
  return access.is_global() ? "sectors" : "passes";
}

std::string_view name_of(Vendor vendor) { return vendor == Vendor::kAmd ? "AMD" : "NVIDIA"; }

std::string_view name_of(OccupancyLimit limit) {
  return std::array{"", "team size", "registers", "shared memory"}[static_cast<size_t>(limit)];
}

std::string_view name_of(ExecutionMode mode) {
  return std::array{"bare", "generic", "SPMD", "generic-SPMD"}[static_cast<size_t>(mode)];
}

std::string describe(const AccessCost& access) {
  std::string what =
      fmt::format("{} {}", access.is_global() ? "global" : "shared", noun_of(access));
  if (!access.variable.empty())
    what += " of " + access.variable;
  if (access.place.is_known())
    what += " at " + location_of(access.place);
  if (access.collisions() != 0)
    what += ", with " + count_of(access.collisions(), "collision");
  return what;
}

std::vector<std::pair<std::string_view, std::string>> describe(const KernelCost& kernel) {
  return {{"grid", describe_grid(kernel, Words(kernel))},
          {"uses", describe_resources(kernel)},
          {"ran", describe_instructions(kernel)}};
}

std::string_view caveat_for(Vendor vendor) {
  return vendor == Vendor::kAmd
             ? "These are counts, not times. Only the device runtime's share is approximate."
             : "These are counts, not times. Instructions and lanes are counted in PTX, so they "
               "are approximate.";
}

}  // namespace tenure::check
