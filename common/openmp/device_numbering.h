#pragma once

// A plugin counts its devices from 0; OpenMP numbers those of all plugins in one row. Thread-safe.

#include <algorithm>
#include <atomic>

namespace tenure::openmp {

/// From 18, and in Tenure's runtime, the caller tells us. Before that we follow its count, when we
/// first accept an image. Negative until then.
inline constinit std::atomic<int> first_device_number = -1;

inline int device_number_of(int ordinal) {
  return std::max(first_device_number.load(std::memory_order_relaxed), 0) + ordinal;
}
inline int ordinal_of(int device_number) { return device_number - device_number_of(0); }

}  // namespace tenure::openmp
