#pragma once

// What is counted while kernels run. It grows with their code, and not with their work. Every sum
// is the same in whatever order its parts are added, so it does not matter who ran which team.

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "check/costs/request.h"

namespace tenure::check {

/// How many took part in something at least once, summed over the launches.
struct Turnout {
  uint64_t threads = 0;
  uint64_t teams = 0;

  auto operator<=>(const Turnout&) const = default;
};

struct RunCounts {
  std::vector<CodeAddress> code;
  std::string function;  ///< Empty if only the debug information knows.
  uint64_t times = 0;
  uint64_t lanes = 0;  ///< Summed over those times.
  Turnout turnout;
};

/// The requests of one instruction, or of one line, to one variable.
struct Traffic {
  void add(const Traffic& other);
  /// Keeps the request as `worst` if it is. Ties are settled by its contents.
  void consider(const Request& request, uint32_t excess);

  uint64_t excess() const { return steps - ideal_steps; }

  uint64_t requests = 0;
  // Sums of each Demand.
  uint64_t steps = 0;
  uint64_t ideal_steps = 0;
  uint64_t bytes = 0;
  uint64_t repeats = 0;
  uint32_t used_bytes = 0;

  uint64_t lanes = 0;
  /// The steps of lanes that go to another allocation than their request's first lane does.
  uint64_t stray_steps = 0;
  /// Where the first lanes of atomics went, from the start of the variable.
  uint64_t lowest = UINT64_MAX;
  uint64_t highest = 0;
  /// The most that the variable has had. Zero if it is not mapped.
  uint64_t variable_bytes = 0;

  Request worst;
  uint32_t worst_excess = 0;
};

/// An instruction, where it went, what it did there, and the variable's name if that is known.
using TrafficKey = std::tuple<CodeAddress, MemorySpace, Access, std::string>;

/// Of one loaded kernel.
struct Counts {
  void add(const Counts& other);

  /// By the Run's start and length.
  std::map<std::pair<const void*, uint32_t>, RunCounts> runs;
  std::map<TrafficKey, Traffic> traffic;
};

}  // namespace tenure::check
