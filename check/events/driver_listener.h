#pragma once

#include <atomic>

#include "check/events/types.h"
#include "common/os/process_wide.h"

namespace tenure::check {

/// For a runtime that is not ours, and so does not announce what it does with the device's memory.
/// The NVIDIA driver calls the first three on the thread that asks, before it copies or frees.
class DriverListener {
 public:
  virtual void allocated(Address address) = 0;
  virtual void will_copy(Address to, Address from, uint64_t bytes) = 0;
  virtual void will_free(Address address, uint64_t bytes) = 0;
  /// Whether the runtime keeps its kernels' stacks or arguments in the allocation at `base`.
  virtual bool is_scratch(Address base) = 0;

 protected:
  ~DriverListener() = default;
};

TENURE_PROCESS_WIDE extern std::atomic<DriverListener*> driver_listener;

}  // namespace tenure::check
