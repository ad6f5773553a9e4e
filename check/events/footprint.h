#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace tenure::check {

enum class Vendor { kNvidia, kAmd };

/// How many teams of a launch one multiprocessor holds at once, if each were the only limit.
struct Residency {
  static constexpr uint32_t kUnlimited = UINT32_MAX;

  uint32_t by_size = kUnlimited;
  uint32_t by_registers = kUnlimited;
  uint32_t by_shared_memory = kUnlimited;

  uint32_t teams() const { return std::min({by_size, by_registers, by_shared_memory}); }
};

/// What a launch would take of the hardware that a software GPU stands for.
struct Footprint {
  std::string architecture;      ///< "sm_80".
  uint32_t multiprocessors = 1;  ///< On AMD, compute units.
  uint32_t warps_per_multiprocessor = 1;

  /// These two are each thread's. PTX without machine code does not tell them.
  std::optional<uint32_t> registers;
  std::optional<uint64_t> scratch_bytes;
  uint64_t shared_bytes = 0;
  Residency residency;
};

}  // namespace tenure::check
