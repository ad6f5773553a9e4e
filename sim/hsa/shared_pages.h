#pragma once

#include <map>
#include <mutex>

#include "sim/core/types.h"

namespace tenure::sim::hsa {

/// The host's pages that have been opened to GPUs in place, as shared virtual memory. As in the
/// kernel's driver, unlocking does not close them. Thread-safe.
class SharedPages {
 public:
  void open(Address start, uint64_t bytes, DeviceSet gpus);
  void clear();

  /// Of the pages of a range, which is not empty.
  struct Counts {
    uint64_t all;
    uint64_t known;  ///< Open to some GPU.
    uint64_t open;   ///< To this one.
  };
  Counts count(Address start, uint64_t bytes, int device) const;

 private:
  static constexpr uint64_t kPage = 4096;

  mutable std::mutex mutex_;
  std::map<uint64_t, DeviceSet> pages_;  ///< By number.
};

}  // namespace tenure::sim::hsa
