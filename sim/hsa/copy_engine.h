#pragma once

#include "sim/core/memory.h"
#include "sim/hsa/service_thread.h"

namespace tenure::sim::hsa {

class Runtime;

/// One side of a copy.
struct CopyEnd {
  Address address = 0;
  AllocationPtr allocation;  ///< Null for plain host memory.

  std::byte* data() const {
    return allocation ? allocation->at(address) : reinterpret_cast<std::byte*>(address);
  }
};

struct Copy {
  CopyEnd to;
  CopyEnd from;
  uint64_t bytes = 0;
  std::vector<SignalPtr> dependencies;
  SignalPtr completion;
  bool is_profiled = false;
};

/// Promises as little as the documentation does. As on hardware, a copy whose dependencies are not
/// met holds up those behind it; and copies that are ready together run in reverse order.
class CopyEngine : public ServiceThread<Copy> {
 public:
  explicit CopyEngine(Runtime& runtime);
};

}  // namespace tenure::sim::hsa
