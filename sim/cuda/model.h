#pragma once

// The hardware that a device stands for, and the limits that follow from it.

#include <cstdint>

#include "check/events/footprint.h"
#include "sim/core/types.h"

namespace tenure::sim::cuda {

// These are the same on all.
inline constexpr int kMostThreadsPerBlock = 1024;
inline constexpr Dim3 kLargestBlock{1024, 1024, 64};
inline constexpr Dim3 kLargestGrid{INT32_MAX, 65535, 65535};
inline constexpr int kSharedBytesPerBlock = 48 << 10;
inline constexpr int kRegistersPerMultiprocessor = 65536;

struct Model {
  /// The data-centre GPU of that architecture, or of the nearest before it.
  static Model of(int architecture);

  /// How many blocks of a kernel one multiprocessor holds at once.
  check::Residency resident_blocks(uint32_t threads, int registers, uint64_t shared_bytes) const;

  int architecture;  ///< 80 for sm_80.
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int shared_bytes_per_multiprocessor;
  int most_shared_bytes_per_block;  ///< For a kernel that asks.
};

/// The largest block whose threads can each have that many registers.
int most_threads_with(int registers);

}  // namespace tenure::sim::cuda
