#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "check/events/types.h"

namespace tenure::check {

/// One of a driver's allocations.
struct Allocation {
  Address base = 0;
  uint64_t bytes = 0;
  std::byte* data = nullptr;
  /// The offsets that the program may touch, which are fewer if a pool has said so.
  uint64_t usable_begin = 0;
  uint64_t usable_end = 0;
  bool is_writable = true;
  /// It starts filled with kUnsetWord, and only kernels and copies can write to it.
  bool starts_unset = false;
  /// It is the host's memory, page-locked.
  bool is_pinned = false;
  /// Where a checker keeps what it knows of these bytes. Holding this keeps `data` valid.
  std::shared_ptr<std::shared_ptr<void>> state;

  bool holds(Address address, uint64_t count) const {
    const uint64_t offset = address - base;
    return usable_begin <= offset && offset <= usable_end && count <= usable_end - offset;
  }
};

/// The memory of one driver's devices. Thread-safe.
class AddressSpace {
 public:
  virtual ~AddressSpace() = default;

  virtual std::optional<Allocation> find(Address address) const = 0;
  virtual std::vector<Allocation> allocations() const = 0;
};

}  // namespace tenure::check
