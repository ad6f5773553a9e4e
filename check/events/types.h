#pragma once

#include <bit>
#include <cstdint>

namespace tenure::check {

/// An address as kernels see it.
using Address = uint64_t;

/// Device addresses lie above this, where an x86-64 process can map nothing, and below 2^48, which
/// is what GPU descriptors hold. The host faults if it dereferences one.
inline constexpr Address kHostAddressEnd = Address{1} << 47;

struct Dim3 {
  uint32_t x = 0, y = 0, z = 0;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The coordinates of the element `index` of this extent, with x running fastest.
  Dim3 at(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
};

/// Some threads of a warp (a wave, on AMD), with one bit for each.
using LaneSet = uint64_t;

constexpr LaneSet only(unsigned lane) { return LaneSet{1} << lane; }
/// `lanes` is not empty.
constexpr unsigned first_of(LaneSet lanes) { return std::countr_zero(lanes); }
constexpr unsigned last_of(LaneSet lanes) { return std::bit_width(lanes) - 1; }
constexpr bool are_neighbours(LaneSet lanes) { return ((lanes + (lanes & -lanes)) & lanes) == 0; }

template <class Visit>
constexpr void for_each_in(LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(first_of(lanes));
}

/// Where each lane of one instruction goes.
struct LaneAddresses {
  /// By lane; or null, which is far quicker to check, if lane `l` is at `origin + l * stride`.
  const Address* addresses = nullptr;
  Address origin = 0;
  uint64_t stride = 0;

  Address address(unsigned lane) const {
    return addresses != nullptr ? addresses[lane] : origin + lane * stride;
  }
  bool is_one_address(LaneSet lanes) const {
    if (addresses == nullptr)
      return stride == 0 || std::has_single_bit(lanes);
    bool is_one = true;
    for_each_in(lanes,
                [&](unsigned lane) { is_one &= addresses[lane] == addresses[first_of(lanes)]; });
    return is_one;
  }
};

/// The threads among which an atomic access is atomic, or for which a fence gives order.
enum class Scope : uint8_t { kTeam, kDevice };

/// Sequential consistency orders no more accesses than kAcquireRelease does.
enum class MemoryOrder : uint8_t { kPlain, kRelaxed, kAcquire, kRelease, kAcquireRelease };

constexpr bool acquires(MemoryOrder order) {
  return order == MemoryOrder::kAcquire || order == MemoryOrder::kAcquireRelease;
}
constexpr bool releases(MemoryOrder order) { return order >= MemoryOrder::kRelease; }

/// How an access or a fence synchronises.
struct Ordering {
  MemoryOrder order = MemoryOrder::kPlain;
  Scope scope = Scope::kDevice;

  bool is_atomic() const { return order != MemoryOrder::kPlain; }
};

}  // namespace tenure::check
