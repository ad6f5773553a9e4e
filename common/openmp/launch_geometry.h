#pragma once

#include <tenure/plugin_abi.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "common/device/types.h"
#include "common/settings/settings.h"

namespace tenure::openmp {

union LanguageArguments;

/// The values are the compiler's.
enum class ExecutionMode : uint8_t {
  kBare = 0,         ///< ompx_bare: no device runtime, and exactly the shape that was asked for.
  kGeneric = 1,      ///< One more warp runs the sequential part, and hands work to the others.
  kSpmd = 2,         ///< Every thread runs the region.
  kGenericSpmd = 3,  ///< Converted from generic: an iteration per team, but no extra warp.
  kNoLoop = 6,       ///< A thread runs one iteration at most, so there must be one for each.
  kBigJumpLoop = 7,  ///< AMD's compiler alone. A thread strides by the size of the whole grid.
};

std::string_view name_of(ExecutionMode mode);

/// What the program asked for. Zero leaves the choice to us.
struct LaunchRequest {
  /// To compilers both 0 and -1 mean that there is no clause.
  static uint32_t count_or_zero(uint32_t count) { return count <= INT32_MAX ? count : 0; }
  /// clang 23's. Version 4 was never released, and changed its launch environment midway.
  static constexpr uint32_t kVersionWithEnvironmentLast = 5;
  /// Clang 23 has only the first, and sets it for bare kernels, whose mode says as much.
  static constexpr uint64_t kStrictTeams = 1 << 6;
  static constexpr uint64_t kStrictThreads = 1 << 7;

  static LaunchRequest of(const tgt_kernel_args& given) {
    return {count_or_zero(given.teams[0]),
            count_or_zero(given.thread_limit[0]),
            given.trip_count,
            given.dynamic_shared_bytes,
            {given.teams[1], given.teams[2]},
            {given.thread_limit[1], given.thread_limit[2]},
            given.version == kVersionWithEnvironmentLast,
            (given.flags & kStrictTeams) != 0,
            (given.flags & kStrictThreads) != 0};
  }
  /// Before clang 16 the counts are arguments of the call.
  static LaunchRequest of(int32_t teams, int32_t thread_limit, uint64_t trip_count) {
    return {count_or_zero(teams), count_or_zero(thread_limit), trip_count};
  }

  uint32_t teams = 0;
  uint32_t thread_limit = 0;
  uint64_t trip_count = 0;
  uint32_t dynamic_shared_bytes = 0;
  /// In y and z, for a bare kernel.
  std::array<uint32_t, 2> more_teams{};
  std::array<uint32_t, 2> more_threads{};
  /// The last argument only keeps a place for the launch environment.
  bool has_environment_last = false;
  /// A strict count is never adjusted. If the device cannot give it, the launch is refused.
  bool has_strict_teams = false;
  bool has_strict_threads = false;
  /// For a launch in CUDA syntax, in place of a region's arguments.
  const LanguageArguments* language_arguments = nullptr;
};

/// What the compiler and the driver say of a kernel.
struct KernelLimits {
  ExecutionMode mode = ExecutionMode::kGeneric;
  uint32_t min_threads = 0;
  uint32_t max_threads = 1;
  /// Device runtimes from 17 on are used with teams narrower than the default.
  bool can_narrow_teams = false;
  /// It reduces over teams with Tenure's device runtime, for which no program is tuned.
  bool favours_narrow_teams = false;
  bool is_for_checking = false;
};

/// Chooses as LLVM's plugins do, since programs are tuned to that. But a clause wins over a
/// setting, as the specification has it.
LaunchShape choose_shape(const LaunchRequest& request, const KernelLimits& kernel,
                         const DeviceProperties& device, const Settings& settings);

}  // namespace tenure::openmp
