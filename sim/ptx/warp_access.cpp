#include "sim/ptx/warp_access.h"

#include "sim/ptx/addresses.h"
#include "sim/ptx/block.h"

namespace tenure::sim::ptx {
namespace {

using Place = LocatedLanes::Place;

/// For an access whose first lane is wrong. It returns only if an observer lets the lanes go on.
[[gnu::cold, gnu::noinline]] void refuse(Warp& warp, LocatedLanes& located, Space space,
                                         LaneMask lanes, unsigned bytes, Access access) {
  const unsigned first = std::countr_zero(lanes);
  const Address address = located.addresses[first];
  const bool is_local = located.place == Place::kLocal;
  const auto is_outside = [&](unsigned lane) {
    const Window window = is_local
                              ? warp.local_window(lane)
                              : warp.block().window(space, located.addresses[lane], bytes, access);
    return !window.holds(located.addresses[lane], bytes);
  };
  if (!is_outside(first))
    warp.fail(first, FaultKind::kMisalignedAddress,
              misaligned_access(address - window_base(space), bytes, access));
  if (is_local)
    warp.fail_on_stack(first, address, bytes, access);

  LaneMask wrong = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    if (located.addresses[lane] >> 32 == address >> 32 && is_outside(lane))
      wrong |= only_lane(lane);
  });
  warp.refuse_access(wrong, warp.block().explain(space, address, bytes, access),
                     located.place == Place::kGlobal ? address : 0);
  located.select_refused(wrong);
  located.place = Place::kNowhere;
}

struct Locate {
  template <class Host>
  static void run(LocatedLanes* located, Warp* warp, const Instruction* instruction, LaneMask lanes,
                  unsigned bytes, Access access) {
    const Space space = instruction->modes.space;
    const Row& bases = warp->row(instruction->operands[0]);
    const uint64_t offset = instruction->offset;
    const uint64_t width = has_window(space) ? UINT32_MAX : UINT64_MAX;
    const Address origin = window_base(space);
    Host::overwrite(located->addresses, lanes,
                    [&](size_t lane) { return ((bases[lane] + offset) & width) + origin; });

    const unsigned first = std::countr_zero(lanes);
    const Address address = ((bases[first] + offset) & width) + origin;
    Window window;
    if (is_in_window(address, Space::kLocal) && space != Space::kGlobal) {
      located->place = Place::kLocal;
      window = warp->local_window(first);
      const Row& ends = warp->row(kFrameEndSlot);
      lanes = Host::template test<uint64_t, kWarpSize>(
          lanes, [&](size_t lane) { return ends[lane] == window.size; });
    } else {
      window = warp->block().window(space, address, bytes, access);
      located->place = is_in_window(address, Space::kShared) ? Place::kShared
                       : space == Space::kConst || is_in_window(address, Space::kParam)
                           ? Place::kReadOnly
                           : Place::kGlobal;
    }
    if (!window.holds(address, bytes) || (address & (bytes - 1)) != 0) [[unlikely]]
      return refuse(*warp, *located, space, lanes, bytes, access);
    located->select<Host>(lanes, window, bytes, bytes);
  }
};

}  // namespace

template <class Host>
void LocatedLanes::locate(Warp& warp, const Instruction& instruction, LaneMask lanes,
                          unsigned bytes, Access access) {
  kForm<Host, Locate>(this, &warp, &instruction, lanes, bytes, access);
}
template void LocatedLanes::locate<Portable>(Warp&, const Instruction&, LaneMask, unsigned, Access);
template void LocatedLanes::locate<Avx2>(Warp&, const Instruction&, LaneMask, unsigned, Access);
template void LocatedLanes::locate<Avx512>(Warp&, const Instruction&, LaneMask, unsigned, Access);

WarpAccess LocatedLanes::describe(Warp& warp, const Instruction& instruction) {
  const WarpStep step = warp.step(instruction, lanes());
  const Ordering ordering = instruction.modes.ordering;
  if (place == Place::kShared)
    return LaneGroup::describe(step, MemorySpace::kShared, ordering,
                               window().data - warp.block().shared_memory().data());
  return LaneGroup::describe(step,
                             place == Place::kLocal ? MemorySpace::kPrivate : MemorySpace::kGlobal,
                             ordering, window().base);
}

}  // namespace tenure::sim::ptx
