#include "sim/core/memory_view.h"

#include "common/base/host_pages.h"

namespace tenure::sim {
namespace {

/// The pages around the access, if the process has them.
Window mapped_pages(Address address, uint64_t bytes) {
  const Address base = address & ~(kHostPageBytes - 1);
  const Address end = align_up(address + bytes, kHostPageBytes);
  return are_pages_mapped(base, end) ? Window{base, end - base, reinterpret_cast<std::byte*>(base)}
                                     : Window{};
}

}  // namespace

Window MemoryView::look_up(Address address, uint64_t bytes, Access access) {
  if (host_pages_.holds(address, bytes))
    return host_pages_;
  // A freed entry may hide a newer allocation at the same host address.
  for (Entry& entry : entries_)
    if (address - entry.base < entry.bytes)
      entry = {};

  AllocationPtr allocation = memory_.find(address);
  if (!allocation) {
    if (memory_.is_unified() && address < kHostAddressEnd)
      return host_pages_ = mapped_pages(address, bytes);
    return {};
  }
  const Window open = usable_part(*allocation).open_to(address, bytes, access);
  if (open.size == 0 || !memory_.can_access(device_, *allocation) ||
      (access != Access::kRead && !allocation->writable))
    return {};
  entries_[next_entry_++ % entries_.size()] = {allocation->base, allocation->bytes,
                                               std::move(allocation)};
  return open;
}

}  // namespace tenure::sim
