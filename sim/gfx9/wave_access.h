#pragma once

#include "sim/gfx9/lane_memory.h"
#include "sim/lanes/lane_group.h"

namespace tenure::sim::gfx9 {

/// The load, store or atomic that a wave is executing. It is checked a place at a time.
class LocatedLanes : public LaneGroup<kLanes> {
 public:
  /// Calls `visit(located)` for each group of lanes that go to the same place, until one faults.
  template <class Host, class Visit>
  static void for_each_place(Wave& wave, const LaneAddresses& addresses, unsigned bytes,
                             Access access, Visit visit) {
    u64 lanes = addresses.lanes;
    if (lanes == 0)
      return;
    const Lanes& low = *addresses.low;
    const Lanes& high = *addresses.high;
    std::optional<u32> stride =
        &low == &LaneAddresses::kZeros ? 0 : find_stride<Host>(low, lanes, bytes);
    if (&high != &LaneAddresses::kZeros &&
        !Host::is_progression(high, lanes, high[std::countr_zero(lanes)], 0U))
      stride.reset();
    LocatedLanes located;
    located.set_addresses<Host>(lanes, stride,
                                [&, base = addresses.base, offset = addresses.offset](size_t lane) {
                                  return base + (u64{high[lane]} << 32 | (low[lane] + offset));
                                });
    for (; lanes != 0 && wave.state != Wave::State::kFaulted &&
           located.locate<Host>(wave, addresses, lanes, bytes, access);
         lanes &= ~located.lanes())
      visit(located);
  }

  WarpAccess describe(const Wave& wave, bool is_atomic = false);

 private:
  /// False if the wave has faulted.
  template <class Host>
  bool locate(Wave& wave, const LaneAddresses& addresses, u64 lanes, unsigned bytes,
              Access access) {
    const Address start = address(std::countr_zero(lanes));
    const u64 aperture = addresses.has_apertures ? start >> 32 : 0;
    place_ = aperture == kSharedAperture    ? Place::kShared
             : aperture == kPrivateAperture ? Place::kPrivate
                                            : Place::kGlobal;
    const Window found = window_at(wave, start, bytes, access);
    if (!found.holds(start, bytes) || (place_ == Place::kPrivate && !addresses.reaches_scratch))
        [[unlikely]]
      return refuse(wave, addresses, lanes, bytes, access);
    select<Host>(lanes, found, bytes, 1);
    if (place_ == Place::kGlobal)
      prefetch_next(wave.history, wave.next[-1]);
    return true;
  }

  Window window_at(const Wave& wave, Address start, unsigned bytes, Access access) const {
    GroupMemory& memory = *wave.memory;
    if (place_ == Place::kShared)
      return {shared_address(0), memory.lds.size(), memory.lds.data()};
    if (place_ == Place::kPrivate)
      return {private_address(0), wave.scratch.bytes_per_lane};
    memory.saw_activity = true;
    return memory.global->window(start, bytes, access);
  }

  /// For an access whose first lane is wrong. It takes those that are wrong alike.
  [[gnu::cold]] bool refuse(Wave& wave, const LaneAddresses& addresses, u64 lanes, unsigned bytes,
                            Access access);
};

}  // namespace tenure::sim::gfx9
