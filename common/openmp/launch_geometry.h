#pragma once

#include <tenure/plugin_abi.h>

#include <cstdint>
#include <string_view>

#include "common/device/types.h"
#include "common/process/settings.h"

namespace tenure::openmp {

/// The values are the compiler's.
enum class ExecutionMode : uint8_t {
  kGeneric = 1,  ///< One more warp runs the sequential part, and hands work to the others.
  kSpmd = 2,     ///< Every thread runs the region.
  kGenericSpmd =
      3,  ///< Written as generic and converted: an iteration per team, but no extra warp.
};

std::string_view name_of(ExecutionMode mode);

/// What the program asked for. Zero leaves the choice to us.
struct LaunchRequest {
  /// To compilers both 0 and -1 mean that there is no clause.
  static uint32_t count_or_zero(uint32_t count) { return count <= INT32_MAX ? count : 0; }
  static LaunchRequest of(const tgt_kernel_args& given) {
    return {count_or_zero(given.teams[0]), count_or_zero(given.thread_limit[0]), given.trip_count,
            given.dynamic_shared_bytes};
  }
  /// Before clang 16 the counts are arguments of the call.
  static LaunchRequest of(int32_t teams, int32_t thread_limit, uint64_t trip_count) {
    return {count_or_zero(teams), count_or_zero(thread_limit), trip_count};
  }

  uint32_t teams = 0;
  uint32_t thread_limit = 0;
  uint64_t trip_count = 0;
  uint32_t dynamic_shared_bytes = 0;
};

/// What the compiler and the driver say of a kernel.
struct KernelLimits {
  ExecutionMode mode = ExecutionMode::kGeneric;
  uint32_t min_threads = 0;
  uint32_t max_threads = 1;
  /// Device runtimes from 17 on are used with teams narrower than the default.
  bool can_narrow_teams = false;
};

/// Chooses as LLVM's plugins do, since programs are tuned to that.
LaunchShape choose_shape(const LaunchRequest& request, const KernelLimits& kernel,
                         const DeviceProperties& device, const Settings& settings);

}  // namespace tenure::openmp
