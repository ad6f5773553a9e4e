#include "common/openmp/launch_geometry.h"

#include <algorithm>
#include <bit>

namespace tenure::openmp {
namespace {

/// The checker is many times slower with a team that has passed some sixty barriers, and a team has
/// one after each chunk of its loop.
constexpr uint64_t kMostChunks = 24;

uint64_t divide_up(uint64_t count, uint64_t divisor) { return (count - 1) / divisor + 1; }

uint32_t choose_threads(const LaunchRequest& request, const KernelLimits& kernel,
                        const DeviceProperties& device, const Settings& settings) {
  if (request.has_strict_threads && request.thread_limit != 0)
    return request.thread_limit;
  const uint64_t main_warp = kernel.mode == ExecutionMode::kGeneric ? device.warp_size : 0;
  uint64_t threads = request.thread_limit != 0
                         ? request.thread_limit + main_warp
                         : std::max(device.preferred_threads, kernel.min_threads);
  if (settings.max_threads_per_team && request.thread_limit == 0)
    threads = std::min(threads, *settings.max_threads_per_team + main_warp);
  return std::min<uint64_t>(threads, kernel.max_threads);
}

/// A short loop reaches more of the device with more, narrower teams.
uint32_t narrow_for_loop(uint32_t threads, uint64_t trip_count, uint32_t teams,
                         const Settings& settings) {
  const uint64_t per_team = divide_up(trip_count, teams);
  if (per_team >= threads)
    return threads;
  return std::min<uint64_t>(
      threads, std::max<uint64_t>(std::bit_ceil(per_team), settings.min_threads_for_short_loops));
}

/// clang gives a team chunks as long as the kernel's widest team, and reduces over its threads
/// after each. Narrow teams therefore reduce fewer values, and more of their work is the loop's
/// own. This gives such a shape if the loop has enough chunks to fill the device with it.
std::optional<std::pair<uint64_t, uint32_t>> shape_for_long_reduction(
    uint64_t trip_count, const KernelLimits& kernel, const DeviceProperties& device) {
  // A compute unit holds too few teams to be filled by narrower ones.
  constexpr uint32_t kThreads = 64;
  // Each team also costs a step of the reduction over teams.
  constexpr uint64_t kChunksWorthATeam = 4;
  const uint64_t resident = uint64_t{device.compute_units} * device.max_warps_per_compute_unit *
                            device.warp_size / kThreads;
  const uint64_t chunks = trip_count / kernel.max_threads;
  if (resident == 0 || kernel.max_threads <= kThreads || chunks < resident)
    return std::nullopt;
  return std::pair(std::clamp(chunks / kChunksWorthATeam, divide_up(resident, 2), resident),
                   kThreads);
}

Dim3 extents(uint32_t x, std::array<uint32_t, 2> more) {
  return {x, std::max(more[0], 1U), std::max(more[1], 1U)};
}

}  // namespace

std::string_view name_of(ExecutionMode mode) {
  switch (mode) {
    case ExecutionMode::kBare: return "BARE";
    case ExecutionMode::kGeneric: return "Generic";
    case ExecutionMode::kSpmd: return "SPMD";
    case ExecutionMode::kGenericSpmd: return "Generic-SPMD";
    case ExecutionMode::kNoLoop: return "SPMD-No-Loop";
    case ExecutionMode::kBigJumpLoop: return "SPMD-Big-Jump-Loop";
  }
  __builtin_unreachable();
}

LaunchShape choose_shape(const LaunchRequest& request, const KernelLimits& kernel,
                         const DeviceProperties& device, const Settings& settings) {
  const uint32_t shared_bytes =
      std::max(request.dynamic_shared_bytes, settings.dynamic_shared_bytes);
  // These two are never cut to fit the device, which would drop work: the launch is refused.
  if (kernel.mode == ExecutionMode::kBare && request.teams != 0 && request.thread_limit != 0)
    return {extents(request.teams, request.more_teams),
            extents(request.thread_limit, request.more_threads), shared_bytes};
  uint32_t threads = choose_threads(request, kernel, device, settings);
  if (request.has_strict_teams && request.teams != 0)
    return {{request.teams}, {threads}, shared_bytes};
  if (kernel.mode == ExecutionMode::kNoLoop) {
    const uint64_t teams = divide_up(std::max<uint64_t>(request.trip_count, 1), threads);
    return {
        {static_cast<uint32_t>(std::min<uint64_t>(teams, UINT32_MAX))}, {threads}, shared_bytes};
  }

  uint64_t teams = request.teams != 0 ? request.teams : device.preferred_blocks;
  if (request.teams == 0 && request.trip_count != 0) {
    // Races show only between threads that exist, so a checking build has two wide teams at least.
    const uint64_t least_teams = kernel.is_for_checking ? 2 : 1;
    const bool may_narrow =
        kernel.mode == ExecutionMode::kSpmd && request.thread_limit == 0 && !kernel.is_for_checking;
    if (may_narrow && kernel.can_narrow_teams)
      threads = narrow_for_loop(threads, request.trip_count, device.preferred_blocks, settings);
    const bool has_team_per_iteration =
        kernel.mode == ExecutionMode::kGeneric || kernel.mode == ExecutionMode::kGenericSpmd;
    teams = has_team_per_iteration ? request.trip_count : divide_up(request.trip_count, threads);
    teams = std::max(teams, least_teams);
    if (settings.reuse_teams_for_long_loops)
      teams = std::min(teams, std::max<uint64_t>(device.preferred_blocks,
                                                 kernel.is_for_checking ? teams / kMostChunks : 0));
    if (may_narrow && kernel.favours_narrow_teams && !settings.max_threads_per_team &&
        !settings.max_teams)
      std::tie(teams, threads) = shape_for_long_reduction(request.trip_count, kernel, device)
                                     .value_or(std::pair(teams, threads));
  }
  if (settings.max_teams && request.teams == 0)
    teams = std::min<uint64_t>(teams, *settings.max_teams);
  // The device runtimes count a launch's threads in 32 bits.
  teams = std::min<uint64_t>({teams, device.max_blocks, UINT32_MAX / threads});
  return {{static_cast<uint32_t>(teams)}, {threads}, shared_bytes};
}

}  // namespace tenure::openmp
