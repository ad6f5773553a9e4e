#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "sim/hsa/code_object.h"

namespace tenure::sim::hsa {

/// The caller serialises changes to one executable, as the vendor's documentation demands.
struct Executable {
  std::atomic<bool> is_frozen = false;
  std::vector<LoadedCodeObjectPtr> code_objects;
};

/// The code objects of all frozen executables, by device address. Thread-safe.
class CodeMap {
 public:
  void add(const LoadedCodeObjectPtr& code_object) {
    const std::lock_guard lock(mutex_);
    by_end_[end_of(*code_object)] = code_object;
  }

  void remove(const LoadedCodeObject& code_object) {
    const std::lock_guard lock(mutex_);
    by_end_.erase(end_of(code_object));
  }

  /// Null if none holds `address`.
  LoadedCodeObjectPtr find(Address address) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    return found != by_end_.end() && found->second->image->base <= address ? found->second
                                                                           : nullptr;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    by_end_.clear();
  }

 private:
  static Address end_of(const LoadedCodeObject& code_object) {
    return code_object.image->base + code_object.image->bytes;
  }

  mutable std::mutex mutex_;
  std::map<Address, LoadedCodeObjectPtr> by_end_;
};

}  // namespace tenure::sim::hsa
