#pragma once

// Which of a block's threads are OpenMP's, and where in the nest of parallel regions each one is.
//
// In an SPMD kernel every thread runs the whole target region. In a generic kernel the *main
// thread*, the first of the last warp, runs it alone and hands parallel regions to the *workers*.
// Only the outermost parallel region, here *the region*, can have more than one thread.
//
// The state is in small separate variables, each stored by plain code between barriers. That lets
// the optimiser work out their values, and a simple kernel keeps none of them.

#include "environment.h"
#include "gpu.h"
#include "uses.h"

/// Defines `name()`, which gives the block's own variable of that name.
#define TENURE_BLOCK_VARIABLE(Type, name)                    \
  TENURE_ONE_COPY TENURE_IN_BLOCK Same<Type> name##_storage; \
  inline Same<Type>& name() { return *(Same<Type>*)&name##_storage; }

/// Defines `name(id)`, which gives the variable of that name of the thread with that id.
#define TENURE_THREAD_VARIABLE(Type, name)                                      \
  TENURE_ONE_COPY TENURE_IN_BLOCK Same<Type> name##_storage[gpu::kMostThreads]; \
  inline Same<Type>& name(u32 id = gpu::thread_id()) { return *(Same<Type>*)&name##_storage[id]; }

namespace tenure {

/// Keeps the attributes of a variable from reaching into its type.
template <class T>
using Same = T;

/// How the region's threads are laid over the hardware's. Where a warp's lanes run in lockstep, one
/// that waits for a lock would stop the lane that holds it, so only one of them may run at a time.
enum class Layout : u8 {
  kLanes,        ///< Each lane is a thread.
  kLanesInTurn,  ///< The same, but each runs the whole region before the next starts.
  kWarps,        ///< Each warp is one thread. Lanes that took turns could not meet at a barrier.
};

/// A value of region_threads. Unlike the number itself, it is a constant.
inline constexpr u32 kEveryThread = ~0U;

TENURE_BLOCK_VARIABLE(u8, kernel_mode)
TENURE_BLOCK_VARIABLE(bool, kernel_may_nest)
TENURE_BLOCK_VARIABLE(LaunchEnvironment*, launch_environment)
TENURE_BLOCK_VARIABLE(bool, has_region)
/// Of the latest region. It is not reset, so that in most kernels it only ever has one value.
TENURE_BLOCK_VARIABLE(u32, region_threads)
/// The parallel regions that this thread has entered by itself, as a team of one.
TENURE_THREAD_VARIABLE(u8, lone_levels)
/// Null until it is needed. See thread.h.
struct ThreadRecord;
TENURE_THREAD_VARIABLE(ThreadRecord*, record_if_any)

/// The optimiser does not look into a taskloop for nested regions, but a task has a record.
inline bool may_nest() { return kernel_may_nest() || record_if_any() != nullptr; }

/// With this after each change, the optimiser can often remove the variable and its barriers.
inline void assume_has_region(bool value) {
  const bool present = has_region();
  __builtin_assume(present == value);
}

inline bool is_spmd() { return (kernel_mode() & kSpmdMode) != 0; }
inline bool was_always_spmd() { return (kernel_mode() & kGenericMode) == 0; }

inline Layout layout() {
  // The optimiser cannot see through omp_set_lock, so a kernel that calls it "may nest".
  const bool waits =
      (kProgramHasCritical && !kProgramHasLaneTurns) || (kProgramHasLocks && kernel_may_nest());
  if (!gpu::kLanesRunInLockstep || !waits)
    return Layout::kLanes;
  return kProgramHasBarriers ? Layout::kWarps : Layout::kLanesInTurn;
}

inline u32 main_thread_id() { return (gpu::block_size() - 1) & -gpu::warp_size(); }
/// The plugin adds a warp for the main thread, unless the kernel's own limit leaves no room.
inline u32 worker_count() { return max(gpu::block_size(), gpu::warp_size()) - gpu::warp_size(); }
inline bool is_main_thread() { return !is_spmd() && gpu::thread_id() == main_thread_id(); }

/// The most threads that the region can have.
inline u32 thread_limit() {
  const u32 lanes = is_spmd() ? gpu::block_size() : max(worker_count(), 1U);
  return layout() == Layout::kWarps ? divide_up(lanes, gpu::warp_size()) : lanes;
}

/// Some threads that share work, and the caller's number among them.
struct Team {
  u32 size;
  u32 rank;
};

inline constexpr Team kAlone{1, 0};

template <auto kQuestion>
[[gnu::noinline]] auto ask_out_of_line() {
  return kQuestion();
}

/// The optimiser takes time with the square of the uses of block variables in a function. In a
/// kernel that may nest it would find out nothing, so there they are kept out of its way.
template <auto kQuestion>
auto ask() {
  return may_nest() ? ask_out_of_line<kQuestion>() : kQuestion();
}

/// The rank is beyond the size for a warp that takes no part.
inline Team region_team() {
  return ask<[] {
    return Team{
        region_threads() == kEveryThread ? thread_limit() : region_threads(),
        layout() == Layout::kWarps ? gpu::thread_id() / gpu::warp_size() : gpu::thread_id()};
  }>();
}

inline bool region_has_every_thread() {
  return ask<[] { return region_threads() == kEveryThread; }>();
}

/// Whether the region is the innermost parallel region around the caller.
inline bool is_directly_in_region() {
  return ask<[] { return has_region() && (!may_nest() || lone_levels() == 0); }>();
}

inline u32 level() {
  return ask<[] { return (has_region() ? 1U : 0U) + lone_levels(); }>();
}

inline Team innermost_team() { return is_directly_in_region() ? region_team() : kAlone; }

/// Compiled code hands each construct a "global thread number" that it had from the runtime. Ours
/// says what the innermost parallel region is. The optimiser's loop for workers gives their ids
/// instead, so all from zero up mean the region.
enum Context : i32 { kAnywhere = -2, kInLoneRegion = -1, kInRegion = 0 };

/// The same two questions for a construct that shares work or waits, in forms that fold to
/// constants. A kernel that was SPMD from the start has such constructs only inside the region.
inline bool binds_to_region(Context context = kAnywhere) {
  if (context != kAnywhere)
    return context >= kInRegion;
  return (was_always_spmd() && !may_nest()) || is_directly_in_region();
}
inline Team binding_team(Context context) {
  return binds_to_region(context) ? region_team() : kAlone;
}

/// The teams of a `teams` construct, in the same terms.
inline Team league() { return {gpu::block_count(), gpu::block_id()}; }

}  // namespace tenure
