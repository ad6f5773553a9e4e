#pragma once

#include <map>
#include <mutex>

#include "sim/core/memory.h"

namespace tenure::sim::hsa {

/// The host ranges that the program has locked, by their host address. They may overlap or repeat,
/// and each has a device address of its own. Thread-safe.
class LockedRanges {
 public:
  void add(AllocationPtr range);
  /// Takes out the latest range that starts at `host`, or returns null.
  AllocationPtr remove(const void* host);
  /// A range that holds `host`, or null.
  AllocationPtr find(const void* host) const;
  void clear();

 private:
  mutable std::mutex mutex_;
  std::multimap<uintptr_t, AllocationPtr> ranges_;
  uint64_t longest_ = 0;  ///< Bounds the search backwards.
};

}  // namespace tenure::sim::hsa
