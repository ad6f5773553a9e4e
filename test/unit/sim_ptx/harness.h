#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/ptx/launch.h"

namespace tenure::sim::ptx {

inline constexpr std::string_view kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";

struct Shape {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
};

struct Outcome {
  std::vector<uint64_t> results;  ///< The last value of %d in each thread of a 1-D launch.
  std::optional<FaultKind> fault;
  std::string errors;
};

/// Runs `body` in a kernel that follows `declarations`. It has the 64-bit register %d, the 32-bit
/// %r0 to %r9, %q0 to %q9 of 64 bits, %h0 to %h3 of 16, %p0 to %p3, and its thread's index in %t.
/// %d, the predicates and the 64 bytes of `cells` in global memory start as zero.
Outcome run_body(std::string_view body, Shape shape = {}, std::string_view declarations = "");

/// Why these modules do not load, or "loads".
std::string refusal_of(const std::vector<std::string>& modules);

}  // namespace tenure::sim::ptx
