#pragma once

// A warp's access is checked and made a window at a time. Nearly always one window holds all its
// lanes, and mostly they are evenly spaced, so that the first and the last answer for all.

#include <cstring>
#include <optional>

#include "sim/core/atomics.h"
#include "sim/core/memory_view.h"
#include "sim/core/observer.h"
#include "sim/lanes/access_history.h"
#include "sim/lanes/lane_loops.h"

namespace tenure::sim {

/// The step from each of `lanes` to the next lane, if it is the same, and fits 32 bits. Where the
/// first two lie apart it tries only zero and `likely`.
template <class Host, class T, size_t kLanes>
std::optional<uint32_t> find_stride(const LaneArray<T, kLanes>& row, uint64_t lanes,
                                    uint32_t likely) {
  const unsigned first = std::countr_zero(lanes);
  const uint64_t others = lanes & (lanes - 1);
  if (others == 0)
    return 0;
  const unsigned second = std::countr_zero(others);
  const T step = row[second] - row[first];
  const uint32_t stride = step == 0 || second == first + 1 ? step : likely;
  return Host::is_progression(row, lanes, T(row[first] - T{first} * stride), T{stride})
             ? std::optional(stride)
             : std::nullopt;
}

/// Where some lanes of an access go.
enum class Place : uint8_t {
  kGlobal,
  kShared,
  kReadOnly,  ///< Parameters and constants, where an instruction names them as such.
  kPrivate,   ///< The window has no data, since each engine keeps its stacks in rows.
  kNowhere,   ///< The observer has taken note of the mistake, and lets the lanes go on.
};

/// The addresses of one access, and those of its lanes that lie in one window. Each engine
/// derives from it, to say which window an address belongs to.
template <size_t kLanes>
class LaneGroup {
 public:
  /// `address_of(lane)` gives the addresses of `lanes`. If there is a `stride` they are that far
  /// apart, unless some sum in them wraps.
  template <class Host, class AddressOf>
  void set_addresses(uint64_t lanes, std::optional<uint32_t> stride, AddressOf address_of) {
    const unsigned first = std::countr_zero(lanes);
    const unsigned last = 63 - std::countl_zero(lanes);
    stride_ = stride.value_or(0);
    origin_ = address_of(first) - first * stride_;
    is_strided_ = stride && address_of(last) == origin_ + last * stride_;
    if (!is_strided_)
      Host::overwrite(addresses_, lanes, address_of);
  }

  Address address(size_t lane) const {
    return is_strided_ ? origin_ + lane * stride_ : addresses_[lane];
  }

  /// Takes those of `candidates` whose access is aligned and within `window`, as the first's is.
  template <class Host>
  void select(uint64_t candidates, Window window, unsigned bytes, unsigned alignment) {
    window_ = window;
    bytes_ = bytes;
    lanes_ = candidates;
    if (is_strided_) {
      if ((stride_ & (alignment - 1)) == 0 &&
          window.holds(address(63 - std::countl_zero(candidates)), bytes)) [[likely]]
        return;
      for (size_t lane = 0; lane < kLanes; ++lane)
        addresses_[lane] = address(lane);
      is_strided_ = false;
    }
    lanes_ = Host::template test<Address, kLanes>(candidates, [&](size_t lane) -> bool {
      return (addresses_[lane] - window.base <= window.size - bytes) &
             ((addresses_[lane] & (alignment - 1)) == 0);
    });
  }

  /// Takes those of `candidates` that are wrong as the first is: in its address space, and with
  /// `is_outside(lane)`.
  template <class IsOutside>
  void select_refused(uint64_t candidates, IsOutside is_outside) {
    const Address first = address(std::countr_zero(candidates));
    lanes_ = 0;
    for_each_lane(candidates, [&](unsigned lane) {
      if (address(lane) >> 32 == first >> 32 && is_outside(lane))
        lanes_ |= uint64_t{1} << lane;
    });
  }

  Place place() const { return place_; }
  /// Without the hint an unchecked access takes a jump here, which can cost a tenth of its kernel.
  bool is_observed_by(const TeamObserver* observer) const {
    return __builtin_expect(observer != nullptr, false) && place_ <= Place::kShared;
  }
  uint64_t lanes() const { return lanes_; }
  const Window& window() const { return window_; }
  bool is_uniform() const { return is_strided_ && stride_ == 0; }
  /// From the start of the window. The second is for a uniform access.
  uint64_t offset(unsigned lane) const { return address(lane) - window_.base; }
  uint64_t offset() const { return origin_ - window_.base; }
  std::byte* at(unsigned lane) const { return window_.at(address(lane)); }

  /// For an access to global memory.
  template <class Instruction>
  void prefetch_next(AccessHistory& history, const Instruction& instruction) const {
    if (is_strided_ && stride_ == bytes_)
      history.note(instruction, origin_ + to_host(0), kLanes * bytes_);
  }

  /// Calls `use(value_of)`, where `value_of(lane)` is the T at `offset` from the lane's address.
  template <class Host, class T, class Use>
  void read(unsigned offset, Use use) const {
    if (is_uniform())
      return use([value = load<T>(origin_ + to_host(offset))](size_t) { return value; });
    LaneArray<T, kLanes> gathered;
    auto values = reinterpret_cast<Address>(gathered.data());
    if (Host::kHasVectors && is_dense<T>() && window_.holds(origin_, sizeof gathered))
      values = origin_ + to_host(0);
    else
      visit<Host>(offset, [&](size_t lane, Address from) { gathered[lane] = load<T, Host>(from); });
    use([first = reinterpret_cast<const std::byte*>(values)](size_t lane) {
      return element<T>(first, lane);
    });
  }

  /// Of lanes with one address, the last has the last word.
  template <class Host, class T>
  void write(unsigned offset, const LaneArray<T, kLanes>& values) const {
    if (is_uniform())
      store<T>(origin_ + to_host(offset), values[63 - std::countl_zero(lanes_)]);
    else if (Host::kHasVectors && is_dense<T>() && lanes_ == kEveryLane<kLanes>)
      Host::copy(window_.at(origin_), values);
    else
      visit<Host>(offset, [&](size_t lane, Address to) { store<T, Host>(to, values[lane]); });
  }

 protected:
  /// For an observer. A shared window starts `shared_offset` bytes into the team's shared memory.
  WarpAccess describe(WarpStep step, Ordering ordering, uint64_t shared_offset) {
    const MemorySpace space = place_ == Place::kShared    ? MemorySpace::kShared
                              : place_ == Place::kPrivate ? MemorySpace::kPrivate
                                                          : MemorySpace::kGlobal;
    const uint64_t shift = place_ == Place::kShared ? shared_offset - window_.base : 0;
    WarpAccess access{step, {nullptr, origin_ + shift, stride_}, space, ordering, bytes_};
    if (!is_strided_) {
      for (size_t lane = 0; lane < kLanes && shift != 0; ++lane)
        shifted_addresses_[lane] = addresses_[lane] + shift;
      access.addresses = shift != 0 ? shifted_addresses_.data() : addresses_.data();
    }
    return access;
  }

  Place place_;

 private:
  template <class T>
  bool is_dense() const {
    return is_strided_ && stride_ == sizeof(T) && bytes_ == sizeof(T);
  }

  /// What leads from a lane's address to the host's of the byte at `offset`.
  Address to_host(unsigned offset) const {
    return reinterpret_cast<Address>(window_.data) - window_.base + offset;
  }

  template <class Host, class Visit>
  void visit(unsigned offset, Visit visit_lane) const {
    const Address shift = to_host(offset);
    if (!Host::kHasVectors || lanes_ != kEveryLane<kLanes>) {
      for_each_lane(lanes_, [&](size_t lane) { visit_lane(lane, address(lane) + shift); });
    } else if (const uint64_t stride = stride_; is_strided_) {
      Address at = origin_ + shift;
#pragma GCC unroll 4
      for (size_t lane = 0; lane < kLanes; ++lane, at += stride)
        visit_lane(lane, at);
    } else {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < kLanes; ++lane)
        visit_lane(lane, addresses_[lane] + shift);
    }
  }

  // An aligned access is indivisible on the host either way, but a sanitizer must be told so.
  template <class T, class Host = Portable>
  static T load(Address from) {
    const auto* const bytes = reinterpret_cast<const std::byte*>(from);
    return !Host::kHasVectors && from % sizeof(T) == 0 ? load_shared<T>(bytes)
                                                       : element<T>(bytes, 0);
  }
  template <class T, class Host = Portable>
  static void store(Address to, T value) {
    if (!Host::kHasVectors && to % sizeof(T) == 0)
      store_shared(reinterpret_cast<std::byte*>(to), value);
    else
      std::memcpy(reinterpret_cast<void*>(to), &value, sizeof value);
  }

  LaneArray<Address, kLanes> addresses_;
  LaneArray<Address, kLanes> shifted_addresses_;  ///< What describe() points to.
  bool is_strided_;  ///< Then lane `l` is at `origin_ + l * stride_` instead.
  Address origin_;
  uint64_t stride_;
  uint64_t lanes_;
  Window window_;
  uint32_t bytes_;
};

}  // namespace tenure::sim
