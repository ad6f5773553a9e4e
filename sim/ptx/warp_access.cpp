#include "sim/ptx/warp_access.h"

namespace tenure::sim::ptx {

void LocatedLanes::refuse(Warp& warp, Space space, LaneMask lanes, unsigned bytes, Access access) {
  const unsigned first = std::countr_zero(lanes);
  const Address start = address(first);
  const auto is_outside = [&](unsigned lane) {
    const Window found = place_ == Place::kLocal
                             ? warp.local_window(lane)
                             : warp.block().window(space, address(lane), bytes, access);
    return !found.holds(address(lane), bytes);
  };
  if (!is_outside(first))
    warp.fail(first, FaultKind::kMisalignedAddress,
              misaligned_access(start - window_base(space), bytes, access));
  if (place_ == Place::kLocal)
    warp.fail_on_stack(first, start, bytes, access);

  LaneMask wrong = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    if (address(lane) >> 32 == start >> 32 && is_outside(lane))
      wrong |= only_lane(lane);
  });
  warp.refuse_access(wrong, warp.block().explain(space, start, bytes, access),
                     place_ == Place::kGlobal ? start : 0);
  select_refused(wrong);
  place_ = Place::kNowhere;
}

WarpAccess LocatedLanes::describe(Warp& warp, const Instruction& instruction) {
  const bool is_shared = place_ == Place::kShared;
  return LaneGroup::describe(
      warp.step(instruction, lanes()),
      is_shared                 ? MemorySpace::kShared
      : place_ == Place::kLocal ? MemorySpace::kPrivate
                                : MemorySpace::kGlobal,
      instruction.modes.ordering,
      is_shared ? window().data - warp.block().shared_memory().data() : window().base,
      observed_addresses_);
}

}  // namespace tenure::sim::ptx
