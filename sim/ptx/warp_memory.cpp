// How a warp checks its accesses.

#include "sim/ptx/addresses.h"
#include "sim/ptx/block.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

inline std::byte* Warp::locate_local(unsigned lane, uint32_t offset, unsigned bytes,
                                     Access access) {
  const uint64_t end = row(kFrameEndSlot)[lane];
  if (uint64_t{offset} + bytes > end) [[unlikely]]
    fail(lane, FaultKind::kIllegalAddress, stack_overrun(offset, bytes, access, end));
  return local_memory(lane) + offset;
}

void Warp::set_frame_end(unsigned lane, uint64_t end) {
  if (end > local_bytes_)
    fail(lane, FaultKind::kIllegalAddress, stack_overrun(end, 1, Access::kWrite, local_bytes_));
  row(kFrameEndSlot)[lane] = end;
}

Window Warp::find_window(unsigned lane, Space space, Address address, unsigned bytes,
                         Access access) {
  const Window window = block_.window(space, address, bytes, access);
  if (window.size == 0) [[unlikely]]
    fail(lane, FaultKind::kIllegalAddress, block_.explain(space, address, bytes, access));
  return window;
}

void Warp::locate(const Instruction& instruction, LaneMask lanes, unsigned bytes, Access access,
                  Pointers& pointers) {
  const Space space = instruction.modes.space;
  const Row& bases = row(instruction.operands[0]);
  const uint64_t offset = instruction.offset;
  const uint64_t width = has_window(space) ? UINT32_MAX : UINT64_MAX;
  const Address origin = window_base(space);

  // Neighbouring lanes mostly touch the same allocation.
  Window window;
  for_each_lane(lanes, [&](unsigned lane) {
    const Address address = ((bases[lane] + offset) & width) + origin;
    if (window.holds(address, bytes)) {
      pointers[lane] = window.at(address);
    } else if (is_in_window(address, Space::kLocal) && space != Space::kGlobal) {
      pointers[lane] = locate_local(lane, address, bytes, access);
    } else {
      window = find_window(lane, space, address, bytes, access);
      pointers[lane] = window.at(address);
    }
    if ((address & (bytes - 1)) != 0) [[unlikely]]
      fail(lane, FaultKind::kMisalignedAddress, misaligned_access(address - origin, bytes, access));
  });
}

std::byte* Warp::locate(unsigned lane, Address address, unsigned bytes, Access access) {
  if (is_in_window(address, Space::kLocal))
    return locate_local(lane, address, bytes, access);
  return find_window(lane, Space::kGeneric, address, bytes, access).at(address);
}

}  // namespace tenure::sim::ptx
