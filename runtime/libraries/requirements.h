#pragma once

#include <tenure/plugin_abi.h>

#include <atomic>
#include <cstdint>

#include "common/base/error.h"

namespace tenure::runtime {

/// What the `requires` directives of the process ask for. Thread-safe.
class Requirements {
 public:
  /// Adds the flags of one translation unit, which must agree with those before.
  Status add(int64_t flags);

  int64_t flags() const { return flags_.load(std::memory_order_relaxed); }
  bool unified_shared_memory() const { return (flags() & TGT_REQUIRES_UNIFIED_SHARED_MEMORY) != 0; }

 private:
  std::atomic<int64_t> flags_ = 0;
};

inline constinit Requirements requirements;

}  // namespace tenure::runtime
