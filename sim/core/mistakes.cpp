// How Memory tells one kind of wrong address from another.

#include <fmt/core.h>

#include <mutex>

#include "sim/core/memory.h"

namespace tenure::sim {
namespace {

constexpr Address kNullPageEnd = 1 << 16;
/// Farther than this from a host-side allocation, an address is other host memory.
constexpr uint64_t kHostReach = 256;

constexpr std::string_view kKindNames[] = {"allocation",        "heap allocation",
                                           "module variable",   "managed allocation",
                                           "pinned allocation", "registered host range"};

uint64_t distance(Address address, Address base, uint64_t bytes) {
  if (address < base)
    return base - address;
  return address - base < bytes ? 0 : address - base - bytes + 1;
}

}  // namespace

std::string Memory::Extent::describe(Address address) const {
  std::string place;
  if (address < base)
    place = fmt::format("{} bytes before", base - address);
  else if (address - base >= bytes)
    place = fmt::format("{} bytes past the end of", address - base - bytes);
  else
    place = fmt::format("{} bytes into", address - base);
  return fmt::format("the address is {} the {}{}{} of {} bytes at {:#x}{}", place,
                     freed ? "freed " : "", kKindNames[static_cast<int>(kind)],
                     name.empty() ? "" : " " + name, bytes, base,
                     kind < MemoryKind::kManaged ? fmt::format(" on GPU {}", device) : "");
}

Memory::Extent Memory::extent_of(const Allocation& allocation) {
  return {allocation.base,   allocation.last_usable, allocation.kind,
          allocation.device, allocation.usable == 0, allocation.name};
}

std::optional<Memory::Extent> Memory::nearest(Address address) const {
  std::optional<Extent> best;
  const auto consider = [&](const Extent& extent) {
    if (!best ||
        distance(address, extent.base, extent.bytes) < distance(address, best->base, best->bytes))
      best = extent;
  };
  const std::shared_lock lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin())
    consider(extent_of(*std::prev(after)->second));
  if (after != allocations_.end())
    consider(extent_of(*after->second));
  for (const Extent& extent : freed_)
    consider(extent);
  if (best && address < kHostAddressEnd && distance(address, best->base, best->bytes) > kHostReach)
    return std::nullopt;
  return best;
}

Mistake Memory::explain_range(Address address, uint64_t bytes, std::string_view action) const {
  const auto headline = [&](std::string_view kind) { return fmt::format("{}: {}", kind, action); };
  if (address < kNullPageEnd)
    return {headline("null pointer"), "",
            "map the data that the pointer refers to; a pointer to unmapped data arrives as null"};

  const std::optional<Extent> extent = nearest(address);
  if (address < kHostAddressEnd && !extent)
    return {headline("host memory"), "no allocation that a GPU can reach is near that address",
            "map the data that the pointer refers to, as in map(p[0:n]); for a pointer in a "
            "struct, map(s, s.p[0:n])"};
  if (address >= kHostAddressEnd && (address - first_address_ >= kAddressSpaceBytes || !extent))
    return {headline("wild pointer"), "the address belongs to no GPU of this driver",
            "check that the pointer was initialised, and was made for this device"};

  if (extent->freed && distance(address, extent->base, extent->bytes) == 0)
    return {headline("use after free"), extent->describe(address),
            "keep the data mapped or allocated until its last use, nowait regions included"};
  std::string nearby = extent->describe(address);
  if (address - extent->base < extent->bytes)
    nearby += fmt::format(", so {} bytes lie past its end",
                          bytes - (extent->base + extent->bytes - address));
  return {headline("out of bounds"), nearby,
          "compare the index or size with the length that was mapped or allocated"};
}

Mistake Memory::explain_access(int device, Address address, uint64_t bytes, Access access) const {
  const std::string action = describe_access(address, bytes, access);
  const AllocationPtr allocation = find(address);
  if (!allocation || !allocation->holds(address, bytes))
    return explain_range(address, bytes, action);

  const std::string nearby = extent_of(*allocation).describe(address);
  if (can_access(device, *allocation))
    return {"read-only memory: " + action, nearby, "do not write to constants"};
  if (allocation->is_on_device())
    return {"another device's memory: " + action, nearby,
            "use the same device number for the allocation and the region, or copy the data over"};
  return {"host memory that this GPU was not given access to: " + action, nearby,
          "grant this GPU access to the allocation first"};
}

Mistake Memory::explain_copy(Address address, uint64_t bytes, Access access) const {
  return explain_range(address, bytes,
                       fmt::format("copy of {} bytes {} {:#x}", bytes,
                                   access == Access::kRead ? "from" : "to", address));
}

Mistake Memory::explain_free(Address address) const {
  const std::optional<Extent> extent = nearest(address);
  const std::string nearby = extent ? extent->describe(address) : "";
  if (extent && extent->freed && extent->base == address)
    return {fmt::format("double free of {:#x}", address), nearby, "free each allocation once"};
  return {fmt::format("invalid free of {:#x}", address), nearby,
          "pass the address that the allocation returned, to the matching free function"};
}

}  // namespace tenure::sim
