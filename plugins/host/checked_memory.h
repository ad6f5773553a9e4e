#pragma once

// The memory of `--check`. Each allocation has pages of its own between two guards, and one of its
// ends touches a guard. The rest of those pages holds a pattern, which shows stray writes later.
// All host devices share one table of them. Thread-safe.

#include <optional>
#include <string_view>

#include "common/base/mistake.h"
#include "common/device/backend.h"

namespace tenure::host {

struct CheckOptions {
  /// Which end of an allocation touches its guard.
  enum class Guard { kEnd, kStart };

  Guard guard = Guard::kEnd;
  /// An allocation's end comes only this near to its guard. clang takes the default for granted in
  /// arrays of that size or more.
  size_t least_alignment = 16;

  /// Unset unless TENURE_CHECK is on.
  static std::optional<CheckOptions> from_environment();
};

/// "host device 0".
std::string device_label(int ordinal);

Result<std::unique_ptr<backend::Memory>> allocate_checked(size_t bytes, int ordinal,
                                                          const CheckOptions& options);

/// As tenure_mark_usable. A freed allocation gives up its pages, and faults from then on.
void mark_checked_usable(uint64_t base, uint64_t bytes);

/// The allocation, live or freed, whose pages or guards hold `address`.
std::optional<Extent> checked_extent_at(DeviceAddress address);

/// A write, since the last time that anyone asked, beside the allocation at `address`.
std::optional<Mistake> find_stray_write(DeviceAddress address);

}  // namespace tenure::host
