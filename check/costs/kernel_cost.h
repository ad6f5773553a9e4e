#pragma once

// What a kernel has cost, in the terms of its source.

#include "check/costs/counts.h"
#include "check/events/execution_mode.h"

namespace tenure::check {

struct Grid {
  Dim3 teams;
  Dim3 threads;
  Footprint footprint;
};

/// What is known of a kernel's launches without running them.
struct Launches {
  void add(uint64_t more, const Grid& grid);
  bool is_gccs() const { return symbol.find("_omp_fn") != std::string::npos; }

  std::string symbol;
  Vendor vendor = Vendor::kNvidia;
  uint32_t warp_size = 0;
  std::optional<ExecutionMode> mode;
  bool warps_are_threads = false;
  bool is_checking_build = false;

  uint64_t count = 0;
  Grid largest;
  bool have_one_size = true;
  /// The teams could not be made to take turns, so another run may count otherwise.
  bool may_vary = false;
};

/// Its place is not known if it stands for the code that has no line.
struct LineCost {
  SourceFrame place;
  /// A directive, or code of the device runtime.
  bool is_runtimes = false;
  uint64_t instructions = 0;
  uint64_t lanes = 0;  ///< Summed over those.
  /// Of the instruction that had the most active, on average.
  uint64_t most_lanes = 0;
  uint64_t weight = 0;
};

struct AccessCost {
  bool is_global() const { return space == MemorySpace::kGlobal; }
  /// Atomics on one address go one after another.
  uint64_t collisions() const { return access == Access::kUpdate ? traffic.repeats : 0; }
  uint64_t weight() const { return traffic.steps + collisions(); }

  SourceFrame place;
  MemorySpace space = MemorySpace::kGlobal;
  Access access = Access::kRead;
  std::string variable;  ///< Empty if it is not known.
  bool is_runtimes = false;
  Traffic traffic;
};

struct Advice {
  /// "turn.c:14: ...".
  std::string with_place() const;

  std::string text;
  /// Not known if it is about the whole kernel.
  SourceFrame place;
  /// An index into KernelCost::accesses.
  std::optional<size_t> access;
};

enum class OccupancyLimit { kNone, kTeamSize, kRegisters, kSharedMemory };

struct KernelCost {
  /// "main at turn.c:12".
  std::string name() const;
  /// One for each instruction, sector, pass and collision. It ranks kernels and lines, and is no
  /// measure of time.
  uint64_t weight() const;
  double active_lanes() const;
  /// The share of the instructions. It needs an OpenMP kernel with line tables.
  std::optional<double> runtime_share() const;

  /// The share of a multiprocessor's warps that the largest launch can keep there. It needs the
  /// count of registers.
  std::optional<double> occupancy() const;
  OccupancyLimit occupancy_limit() const;
  /// How many teams do the work in a launch, and how many threads in all.
  Turnout workforce() const;

  Launches launches;
  /// Of the directive or, for other kernels, the first line. The function is always known.
  SourceFrame place;
  uint64_t instructions = 0;
  uint64_t lanes = 0;
  /// Who did the bulk of the program's own work.
  Turnout busiest;
  /// Of the parallel loop in one launch, or zero if that cannot be told.
  uint64_t iterations = 0;
  /// These two are in the order of the source.
  std::vector<LineCost> lines;
  std::vector<AccessCost> accesses;
  std::vector<Advice> advice;
};

/// "turn.c:14", or an empty string.
std::string location_of(const SourceFrame& place);

}  // namespace tenure::check
