// The record that a compiler passes for a target region, in each of its versions.

#pragma once

#include <tenure/plugin_abi.h>

#include "runtime/mapping/request.h"
#include "runtime/policy.h"

namespace tenure::runtime {

/// The team count of a region without a teams construct.
inline constexpr int32_t kNoTeams = -1;

/// Before clang 16 the counts are arguments of the call.
inline openmp::LaunchRequest launch_of(int32_t teams, int32_t thread_limit, uint64_t trip_count) {
  return openmp::LaunchRequest::of(teams == kNoTeams ? 1 : teams, thread_limit, trip_count);
}

/// Ends the process if the record has a layout that we do not know.
inline void check_version(const tgt_kernel_args& given, const Ident* ident) {
  if ((given.version < 1 || given.version > 3) &&
      given.version != openmp::LaunchRequest::kVersionWithEnvironmentLast) [[unlikely]]
    terminate(fmt::format("{} comes from a compiler that is too new: its arguments have version {}",
                          Request(Request::Kind::kTarget, false, ident, 0, nullptr, {}).describe(),
                          given.version));
}

/// Fills in the clauses and the launch. `teams` and `thread_limit` are the call's own arguments.
[[gnu::always_inline]] inline void read_kernel_arguments(const tgt_kernel_args& given,
                                                         int32_t teams, int32_t thread_limit,
                                                         Request& request) {
  constexpr uint64_t kNowait = 1;
  request.clauses = {given.argument_count, given.base_pointers, given.pointers, given.sizes,
                     given.types,          given.names,         given.mappers};
  // Version 1 ends after the trip count.
  if (given.version == 1) [[unlikely]] {
    request.launch = launch_of(teams, thread_limit, given.trip_count);
    return;
  }
  request.is_nowait |= (given.flags & kNowait) != 0;
  request.launch = openmp::LaunchRequest::of(given);
  if (teams == kNoTeams)
    request.launch.teams = 1;
}

}  // namespace tenure::runtime
