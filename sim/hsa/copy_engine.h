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
  Past past;
};

/// A ring of commands, which run in order: a copy that waits for a signal holds up those behind it.
class CopyEngine {
 public:
  CopyEngine(Runtime& runtime, int device);

  void submit(Copy copy);
  bool is_idle() const { return unfinished_ == 0; }
  /// Drops the copies that have not begun.
  void stop();

 private:
  std::vector<Signal*> perform_those_ready(std::vector<Copy>& copies);
  void perform(const Copy& copy);

  Runtime& runtime_;
  const int device_;
  std::atomic<int64_t> unfinished_ = 0;
  ServiceThread<Copy> thread_;
};

}  // namespace tenure::sim::hsa
