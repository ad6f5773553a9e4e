#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tenure {

/// A number, because the mapping rules compare and subtract addresses of unrelated objects.
using HostAddress = uintptr_t;

inline HostAddress host_address(const void* pointer) {
  return reinterpret_cast<HostAddress>(pointer);
}
inline void* as_pointer(HostAddress address) { return reinterpret_cast<void*>(address); }

/// The largest power of two up to `most` that divides `address`.
inline size_t alignment_of(HostAddress address, size_t most) {
  return (address | most) & -(address | most);
}

/// Host bytes. An empty range stands for a pointer, and for whatever that points into.
struct Range {
  HostAddress begin = 0;
  HostAddress end = 0;

  static Range of(const void* start, size_t bytes) {
    return {host_address(start), host_address(start) + bytes};
  }
  static Range at(HostAddress address) { return {address, address}; }

  size_t size() const { return end - begin; }
  std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(as_pointer(begin)), size()};
  }
  bool empty() const { return begin == end; }
  bool contains(HostAddress address) const { return begin <= address && address < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Range&) const = default;
  /// The two must overlap.
  Range clipped_to(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
};

}  // namespace tenure
