#pragma once

#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "common/device/backend.h"
#include "common/device/on_device.h"
#include "common/device/pending_work.h"

namespace tenure {

/// Owns the host memory that is pinned for one device. A range inside a pinned one shares its pin,
/// which lasts until the last of them is unpinned. Thread-safe.
class PinnedRanges {
 public:
  PinnedRanges(backend::Context& context, std::string_view label, PendingWork& pending)
      : context_(context), label_(label), pending_(pending) {}

  /// The address at which the device reaches `memory`.
  Result<DeviceAddress> pin(std::span<std::byte> memory);
  /// Answers false unless pin() was given memory that starts there. It waits for work that may use
  /// the memory, which the caller is free to release afterwards.
  bool unpin(const std::byte* start);
  /// The address at which the device reaches `memory`, if all of it is pinned.
  std::optional<DeviceAddress> address_of(Bytes memory);
  std::vector<size_t> sizes();

  /// As around fork.
  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  struct Pin {
    OnDevice<backend::Memory> memory;
    const std::byte* end;
    PendingWork::Time pinned;
    /// Where each sharer's range starts, and how often it was pinned.
    std::map<const std::byte*, size_t> sharers;
  };
  using Pins = std::map<const std::byte*, Pin>;

  /// The first pin that ends above `address`.
  Pins::iterator first_ending_above(const std::byte* address);

  backend::Context& context_;
  const std::string_view label_;
  PendingWork& pending_;
  std::mutex mutex_;
  Pins pins_;
};

}  // namespace tenure
