#pragma once

// A warp's access is checked and made a window at a time. Nearly always one window holds all its
// lanes, and mostly they are evenly spaced, so that the first and the last answer for all.

#include <cstring>

#include "sim/core/atomics.h"
#include "sim/core/memory_view.h"
#include "sim/core/observer.h"
#include "sim/lanes/lane_loops.h"

namespace tenure::sim {

/// The lanes of one access that lie in one window.
template <size_t kLanes>
class LaneGroup {
 public:
  LaneArray<Address, kLanes> addresses;

  /// Becomes those of `candidates` whose access is aligned and within `window`, as the first's is.
  template <class Host>
  void select(uint64_t candidates, Window window, unsigned bytes, unsigned alignment) {
    window_ = window;
    bytes_ = bytes;
    lanes_ = candidates;
    const unsigned first = std::countr_zero(candidates);
    const unsigned last = 63 - std::countl_zero(candidates);
    const unsigned second = first == last ? first : std::countr_zero(candidates & (candidates - 1));
    const uint64_t step = addresses[second] - addresses[first];
    const uint64_t stride = stride_ = step == 0 || second == first + 1 ? uint32_t(step) : bytes;
    const Address origin = origin_ = addresses[first] - first * stride;
    is_strided_ = (stride & (alignment - 1)) == 0 && window.holds(addresses[last], bytes) &&
                  Host::template test<Address, kLanes>(candidates, [&](size_t lane) {
                    return addresses[lane] != origin + kNumbers[lane] * stride;
                  }) == 0;
    if (!is_strided_)
      lanes_ = Host::template test<Address, kLanes>(candidates, [&](size_t lane) -> bool {
        return (addresses[lane] - window.base <= window.size - bytes) &
               ((addresses[lane] & (alignment - 1)) == 0);
      });
  }

  /// Becomes lanes that have no memory.
  void select_refused(uint64_t lanes) { lanes_ = lanes; }

  uint64_t lanes() const { return lanes_; }
  const Window& window() const { return window_; }
  bool is_uniform() const { return is_strided_ && stride_ == 0; }
  /// From the start of the window. The second is for a uniform access.
  uint64_t offset(unsigned lane) const { return addresses[lane] - window_.base; }
  uint64_t offset() const { return origin_ - window_.base; }
  std::byte* at(unsigned lane) const { return window_.at(addresses[lane]); }

  /// The T at `offset` from each lane's address, side by side, in `buffer` or else in place.
  template <class Host, class T>
  const std::byte* read(unsigned offset, LaneArray<T, kLanes>& buffer) const {
    const Address shift = reinterpret_cast<Address>(window_.data) - window_.base + offset;
    if (is_uniform()) {
      const T value = load<T>(origin_ + shift);
      Host::overwrite(buffer, lanes_, [&](size_t) { return value; });
    } else if (Host::kHasVectors && is_dense<T>() && window_.holds(origin_, sizeof buffer)) {
      return window_.at(origin_);
    } else {
      visit<Host>([&](size_t lane) { buffer[lane] = load<T, Host>(addresses[lane] + shift); });
    }
    return reinterpret_cast<const std::byte*>(buffer.data());
  }

  /// Of lanes with one address, the last has the last word.
  template <class Host, class T>
  void write(unsigned offset, const LaneArray<T, kLanes>& values) const {
    const Address shift = reinterpret_cast<Address>(window_.data) - window_.base + offset;
    if (is_uniform())
      store<T>(origin_ + shift, values[63 - std::countl_zero(lanes_)]);
    else if (Host::kHasVectors && is_dense<T>() && lanes_ == kEveryLane<kLanes>)
      std::memcpy(window_.at(origin_), values.data(), kLanes * sizeof(T));
    else
      visit<Host>([&](size_t lane) { store<T, Host>(addresses[lane] + shift, values[lane]); });
  }

  /// For an observer, whose addresses of the window start at `base`. The group takes them on.
  WarpAccess describe(WarpStep step, MemorySpace space, Ordering ordering, Address base) {
    if (const uint64_t shift = base - window_.base; shift != 0) {
      window_.base = base;
      origin_ += shift;
      for_each_lane(lanes_, [&](unsigned lane) { addresses[lane] += shift; });
    }
    step.lanes = lanes_;
    return {step,    space,  ordering, bytes_, is_strided_ ? nullptr : addresses.data(),
            origin_, stride_};
  }

 private:
  static constexpr LaneArray<uint64_t, kLanes> kNumbers = [] {
    LaneArray<uint64_t, kLanes> numbers{};
    for (size_t lane = 0; lane < kLanes; ++lane)
      numbers[lane] = lane;
    return numbers;
  }();

  template <class T>
  bool is_dense() const {
    return is_strided_ && stride_ == sizeof(T) && bytes_ == sizeof(T);
  }

  template <class Host, class Visit>
  void visit(Visit visit_lane) const {
    if (!Host::kHasVectors || lanes_ != kEveryLane<kLanes>)
      return for_each_lane(lanes_, visit_lane);
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane)
      visit_lane(lane);
  }

  // An aligned access is indivisible on the host either way, but a sanitizer must be told so.
  template <class T, class Host = Portable>
  static T load(Address from) {
    if (!Host::kHasVectors && from % sizeof(T) == 0)
      return load_shared<T>(reinterpret_cast<const std::byte*>(from));
    T value;
    std::memcpy(&value, reinterpret_cast<const void*>(from), sizeof value);
    return value;
  }
  template <class T, class Host = Portable>
  static void store(Address to, T value) {
    if (!Host::kHasVectors && to % sizeof(T) == 0)
      store_shared(reinterpret_cast<std::byte*>(to), value);
    else
      std::memcpy(reinterpret_cast<void*>(to), &value, sizeof value);
  }

  uint64_t lanes_;
  Window window_;
  uint32_t bytes_;
  bool is_strided_;  ///< Then lane `l` is at `origin_ + l * stride_`.
  Address origin_;
  uint64_t stride_;
};

/// Element `lane` of what LaneGroup::read() gives.
template <class T>
T element(const std::byte* values, size_t lane) {
  T value;
  std::memcpy(&value, values + lane * sizeof value, sizeof value);
  return value;
}

}  // namespace tenure::sim
