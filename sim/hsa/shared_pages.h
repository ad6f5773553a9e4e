#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "sim/core/driver.h"

namespace tenure::sim::hsa {

/// The host's pages that have been opened to GPUs in place, as shared virtual memory. As in the
/// kernel's driver, ranges may overlap, and unlocking closes no page to copies or queries. Kernels
/// are held to the bytes that are locked, or were opened for good. Thread-safe.
class SharedPages {
 public:
  explicit SharedPages(Driver& driver)
      : memory_(driver.memory()), live_locks_(driver.audit().live("pinned")) {}

  void open_for_good(Address start, uint64_t bytes, DeviceSet gpus);
  void lock(Address start, uint64_t bytes, DeviceSet gpus);
  /// False if no lock starts there.
  bool unlock(Address start);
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

  /// Registered ranges cannot overlap, so a range uses those that exist, and new ones between them.
  /// This needs the mutex.
  std::vector<AllocationPtr> open(Address start, uint64_t bytes, DeviceSet gpus);

  Memory& memory_;
  /// Memory counts each registered range here, which is undone: it is locks that the caller holds.
  Audit::Counter& live_locks_;
  mutable std::mutex mutex_;
  std::map<uint64_t, DeviceSet> pages_;  ///< By number.
  std::multimap<Address, std::vector<AllocationPtr>> locks_;
  std::map<AllocationPtr, uint64_t> uses_;
};

}  // namespace tenure::sim::hsa
