#pragma once

#include "sim/lanes/lane_group.h"
#include "sim/ptx/block.h"
#include "sim/ptx/rows.h"

namespace tenure::sim::ptx {

/// What an observer is told of an access's order.
///
/// CUDA's guide hands data over with a fence on the writer's side alone, and then atomicInc or a
/// volatile flag. So in its kernels those older forms acquire. Only atomicCAS does not, since a
/// lock guards what its holder may have cached.
inline Ordering ordering_of(Warp& warp, const Instruction& instruction) {
  const Modes& modes = instruction.modes;
  const Kernel& kernel = warp.block().launch().kernel;
  if (!(modes.is_volatile || modes.has_no_order) || !kernel.is_of_cuda)
    return modes.ordering;
  if (modes.is_volatile && !kernel.waits_on_volatile)
    return {};
  return {
      modes.ordering.order == MemoryOrder::kRelaxed ? MemoryOrder::kAcquire : modes.ordering.order,
      modes.ordering.scope};
}

/// A load, store or atomic, whose first operand is the address. It is checked a place at a time.
class LocatedLanes : public LaneGroup<kWarpSize> {
 public:
  /// Calls `visit(located)` for each group of `lanes` that go to the same place.
  template <class Host, class Visit>
  static void for_each_place(Warp& warp, const Instruction& instruction, LaneMask lanes,
                             unsigned bytes, Access access, Visit visit) {
    const Space space = instruction.modes.space;
    const Row& bases = warp.row(instruction.operands[0]);
    const uint64_t offset = instruction.offset;
    const uint64_t width = has_window(space) ? UINT32_MAX : UINT64_MAX;
    const Address origin = window_base(space);
    LocatedLanes located;
    located.set_addresses<Host>(lanes, find_stride<Host>(bases, lanes, bytes), [&](size_t lane) {
      return ((bases[lane] + offset) & width) + origin;
    });
    do {
      located.locate<Host>(warp, space, lanes, bytes, access);
      if (located.place_ == Place::kGlobal)
        located.prefetch_next(warp.history(), instruction);
      visit(located);
      lanes &= ~located.lanes();
    } while (lanes != 0);
  }

  WarpAccess describe(Warp& warp, const Instruction& instruction);

 private:
  template <class Host>
  void locate(Warp& warp, Space space, LaneMask lanes, unsigned bytes, Access access) {
    const unsigned first = std::countr_zero(lanes);
    const Address start = address(first);
    Window found;
    if (space != Space::kGlobal && is_in_window(start, Space::kLocal)) {
      place_ = Place::kPrivate;
      found = warp.local_window(first);
      if (const Row& ends = warp.row(kFrameEndSlot);
          !Host::is_progression(ends, lanes, found.size, uint64_t{0}))
        lanes = lanes_equal_to(ends, found.size, lanes);
    } else {
      found = warp.block().window(space, start, bytes, access);
      place_ = space == Space::kGlobal                                        ? Place::kGlobal
               : is_in_window(start, Space::kShared)                          ? Place::kShared
               : space == Space::kConst || is_in_window(start, Space::kParam) ? Place::kReadOnly
                                                                              : Place::kGlobal;
    }
    if (found.holds(start, bytes) && (start & (bytes - 1)) == 0) [[likely]]
      select<Host>(lanes, found, bytes, bytes);
    else
      refuse(warp, space, lanes, bytes, access);
  }

  /// For an access whose first lane is wrong. It returns only if an observer lets the lanes go on.
  [[gnu::cold]] void refuse(Warp& warp, Space space, LaneMask lanes, unsigned bytes, Access access);
};

}  // namespace tenure::sim::ptx
