#include "sim/ptx/warp_access.h"

namespace tenure::sim::ptx {

void LocatedLanes::refuse(Warp& warp, Space space, LaneMask lanes, unsigned bytes, Access access) {
  const unsigned first = std::countr_zero(lanes);
  const Address start = address(first);
  const auto is_outside = [&](unsigned lane) {
    const Window found = place_ == Place::kPrivate
                             ? warp.local_window(lane)
                             : warp.block().window(space, address(lane), bytes, access);
    return !found.holds(address(lane), bytes);
  };
  if (!is_outside(first))
    warp.fail(first, FaultKind::kMisalignedAddress,
              misaligned_access(start - window_base(space), bytes, access));
  if (place_ == Place::kPrivate)
    warp.fail_on_stack(first, start, bytes, access);

  select_refused(lanes, is_outside);
  warp.refuse_access(this->lanes(), warp.block().explain(space, start, bytes, access),
                     place_ == Place::kGlobal ? start : 0);
  place_ = Place::kNowhere;
}

WarpAccess LocatedLanes::describe(Warp& warp, const Instruction& instruction) {
  return LaneGroup::describe(
      warp.step(instruction, lanes()), ordering_of(warp, instruction),
      place_ == Place::kShared ? window().data - warp.block().shared_memory().data() : 0);
}

}  // namespace tenure::sim::ptx
