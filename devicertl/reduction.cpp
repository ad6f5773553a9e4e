// Reductions over a team's threads and over teams. The compiler supplies the functions that move
// and combine `values`, a list of one thread's variables. Each entry answers 1 in the one thread
// that ends up with the result. The order of combining depends only on the shape of the launch.

#include "atomic.h"
#include "barrier.h"
#include "checking/checking.h"

namespace tenure {

/// Fetches the values of the lane `distance` above, through the two shuffle entries below.
using Shuffle = void (*)(void* values, i16 lane, i16 distance, i16 form);
/// Every lane combines what it has fetched with its own.
constexpr i16 kCombine = 0;
/// Only the lanes below `distance` do. The others keep what they have fetched.
constexpr i16 kCombineOrMove = 1;
/// Copies the values of each warp's first lane to the first warp's lanes, between barriers.
using Gather = void (*)(void* values, i32 warps);
/// Moves or combines between `values` and one of the launch's items.
using ItemFunction = void (*)(void* items, i32 index, void* values);

/// `lanes.size` callers hold values, and all of theirs end up in the first.
[[gnu::always_inline]] void combine_some_lanes(Team lanes, void* values, Shuffle shuffle) {
#pragma nounroll
  for (u32 left = lanes.size; left > 1; left -= left / 2)
    shuffle(values, lanes.rank, left / 2, kCombineOrMove);
}

[[gnu::always_inline]] void combine_warp(u32 lanes, void* values, Shuffle shuffle) {
  if (lanes < gpu::warp_size())
    return combine_some_lanes({lanes, gpu::lane_id()}, values, shuffle);
#pragma unroll
  for (u32 distance = 32; distance != 0; distance /= 2)
    if (distance < gpu::warp_size())
      shuffle(values, 0, distance, kCombine);
}

struct WarpValues {
  u32 of[gpu::kMostThreads / 32];
};
TENURE_BLOCK_VARIABLE(WarpValues, warp_values)

/// Where each thread is a warp, the region's threads stand in for lanes.
[[gnu::noinline]] u32 read_warp_above(u32 value, u32 distance) {
  const Team team = region_team();
  warp_values().of[team.rank] = value;
  sync_region();
  const u32 theirs = warp_values().of[min(team.rank + distance, team.size - 1)];
  sync_region();
  return theirs;
}

gpu::Lanes region_lanes() {
  return region_has_every_thread() ? gpu::kAllLanes : gpu::lanes_among_first(region_team().size);
}

[[gnu::always_inline]] u32 read_above(u32 value, u32 distance) {
  if (layout() == Layout::kWarps)
    return read_warp_above(value, distance);
  return gpu::read_lane_above(region_lanes(), value, distance);
}

[[gnu::always_inline]] bool reduce_over_threads(void* values, Shuffle shuffle, Gather gather) {
  if (!binds_to_region())
    return true;
  const checking::Unseen unseen;
  const Team team = region_team();
  if (layout() == Layout::kWarps) {
    combine_some_lanes(team, values, shuffle);
    return team.rank == 0;
  }
  combine_warp(team.size - (team.rank & -gpu::warp_size()), values, shuffle);
  if (team.size > gpu::warp_size()) {
    const u32 warps = divide_up(team.size, gpu::warp_size());
    gather(values, warps);
    if (team.rank < gpu::warp_size())
      combine_some_lanes({warps, team.rank}, values, shuffle);
  }
  return team.rank == 0;
}

/// Each team leaves its values in an item, and the team that finishes last combines the items.
struct TeamsReduction {
  void* values;
  u32 item_count;
  Shuffle shuffle;
  ItemFunction store_item;
  ItemFunction add_to_item;
  ItemFunction load_item;
  ItemFunction add_from_item;
  LaunchEnvironment& launch = *launch_environment();

  /// Answers whether this team is the last.
  [[gnu::always_inline]] bool hand_in() const {
    const u32 team = league().rank;
    if (team < item_count) {
      store_item(launch.items, team, values);
    } else {
      // Teams share the items in rounds. GPUs start teams in order, so the earlier ones will come.
      const u32 index = team % item_count;
      while (atomic::load<gpu::kDevice>(launch.teams_done) < team - index)
        gpu::pause();
      gpu::acquire(gpu::kDevice);
      add_to_item(launch.items, index, values);
    }
    gpu::release(gpu::kDevice);
    const bool is_last = atomic::add<gpu::kDevice>(launch.teams_done, 1U) == league().size - 1;
    if (is_last)
      gpu::acquire(gpu::kDevice);
    return is_last;
  }

  [[gnu::always_inline]] bool run() const {
    const checking::Unseen unseen;
    // The latest region's first warp shares the work, if it is here with variables of its own.
    const bool has_warp = was_always_spmd() && layout() == Layout::kLanes;
    const u32 lane = is_spmd() ? gpu::thread_id() : 0;
    const u32 lanes = has_warp ? min(region_team().size, gpu::warp_size()) : 1;
    if (lane >= lanes)
      return false;
    if (league().size == 1)
      return lane == 0;
    const bool is_last = lane == 0 && hand_in();
    if (has_warp ? gpu::lanes_where(region_lanes(), is_last) == 0 : !is_last)
      return false;
    if (has_warp)
      gpu::sync_lanes(region_lanes());

    const u32 items = min(league().size, item_count);
    if (lane < items)
      load_item(launch.items, lane, values);
#pragma nounroll
    for (u32 index = lane + lanes; index < items; index += lanes)
      add_from_item(launch.items, index, values);
    combine_some_lanes({min(lanes, items), lane}, values, shuffle);
    return lane == 0;
  }
};

}  // namespace tenure

using namespace tenure;

TENURE_ENTRY u32 __kmpc_shuffle_int32(u32 value, i16 distance, i16 /*width*/) {
  return read_above(value, distance);
}

TENURE_ENTRY u64 __kmpc_shuffle_int64(u64 value, i16 distance, i16 /*width*/) {
  using Halves [[gnu::vector_size(sizeof value)]] = u32;
  const auto own = __builtin_bit_cast(Halves, value);
  return __builtin_bit_cast(u64,
                            Halves{read_above(own[0], distance), read_above(own[1], distance)});
}

TENURE_INLINED_ENTRY i32 __kmpc_nvptx_parallel_reduce_nowait_v2(void*, u64 /*bytes*/, void* values,
                                                                Shuffle shuffle, Gather gather) {
  return reduce_over_threads(values, opaque(shuffle), opaque(gather));
}

#if TENURE_HAS_ITEM_FOR_EACH_TEAM

TENURE_INLINED_ENTRY i32 __kmpc_gpu_xteam_reduce_nowait(void*, void* values, Shuffle shuffle,
                                                        Gather, ItemFunction store,
                                                        ItemFunction load, ItemFunction add_from) {
  return TeamsReduction{values,  league().size, opaque(shuffle), opaque(store),
                        nullptr, opaque(load),  opaque(add_from)}
      .run();
}

#else

TENURE_ENTRY void* __kmpc_reduction_get_fixed_buffer() { return launch_environment()->items; }

TENURE_INLINED_ENTRY i32 __kmpc_nvptx_teams_reduce_nowait_v2(
    void*, void* /*items*/, u32 item_count, u64 /*bytes*/, void* values, Shuffle shuffle, Gather,
    ItemFunction store, ItemFunction add_to, ItemFunction load, ItemFunction add_from) {
  return TeamsReduction{values,         item_count,   opaque(shuffle), opaque(store),
                        opaque(add_to), opaque(load), opaque(add_from)}
      .run();
}

#endif
