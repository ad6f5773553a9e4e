#pragma once

#include <fmt/core.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/core/audit.h"

namespace tenure::sim {

/// A value that no table has had before, and that is no valid pointer.
inline uint64_t fresh_handle() {
  static constinit std::atomic<uint64_t> next = 0x5100'0000'0000'0010;
  return next.fetch_add(0x10, std::memory_order_relaxed);
}

/// The handles of one kind that the caller holds. Objects are shared, so that queued work keeps
/// one alive after its handle is gone. Thread-safe.
template <class T>
class HandleTable {
 public:
  /// `kind` is a literal, and the name under "live" in the report.
  HandleTable(Audit& audit, std::string_view kind)
      : audit_(audit), kind_(kind), live_(audit.live(kind)) {}

  /// Pass a `handle` where the vendor's interface makes it an address.
  uint64_t add(std::shared_ptr<T> object, uint64_t handle = fresh_handle()) {
    const std::lock_guard lock(mutex_);
    live_ += objects_.emplace(handle, std::move(object)).second;
    return handle;
  }

  /// These two record a violation by `call` and return null if the handle is not alive.
  std::shared_ptr<T> find(uint64_t handle, std::string_view call) const {
    return checked(peek(handle), handle, call);
  }
  std::shared_ptr<T> remove(uint64_t handle, std::string_view call) {
    std::unique_lock lock(mutex_);
    auto node = objects_.extract(handle);
    live_ -= !node.empty();
    lock.unlock();
    return checked(node ? std::move(node.mapped()) : nullptr, handle, call);
  }

  /// Null if the handle is not alive, which is no violation.
  std::shared_ptr<T> peek(uint64_t handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }

  std::vector<std::pair<uint64_t, std::shared_ptr<T>>> snapshot() const {
    const std::lock_guard lock(mutex_);
    return {objects_.begin(), objects_.end()};
  }

  /// Ends the handles that the driver takes away with their context. They stay in the live count,
  /// since the caller never gave them back.
  template <class Predicate>
  void abandon_if(Predicate matches) {
    for (const auto& [handle, object] : snapshot()) {
      if (matches(*object)) {
        const std::lock_guard lock(mutex_);
        objects_.erase(handle);
      }
    }
  }

 private:
  std::shared_ptr<T> checked(std::shared_ptr<T> object, uint64_t handle,
                             std::string_view call) const {
    if (!object)
      audit_.violation(fmt::format("{}: unknown or destroyed {} {:#x}", call, kind_, handle));
    return object;
  }

  Audit& audit_;
  std::string_view kind_;
  Audit::Counter& live_;
  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<T>> objects_;
};

}  // namespace tenure::sim
