// How Memory tells one kind of wrong address from another.

#include <fmt/core.h>

#include <mutex>

#include "sim/core/memory.h"

namespace tenure::sim {
namespace {

/// Farther than this from a host-side allocation, an address is other host memory.
constexpr uint64_t kHostReach = 256;

constexpr std::string_view kKindNames[] = {"allocation",        "heap allocation",
                                           "module variable",   "managed allocation",
                                           "pinned allocation", "registered host range"};

}  // namespace

Extent Memory::extent_of(const Allocation& allocation) {
  return {allocation.usable_base(), allocation.last_usable, allocation.usable == 0,
          allocation.is_on_device() ? fmt::format("GPU {}", allocation.device) : "",
          fmt::format("{}{}{}", kKindNames[static_cast<int>(allocation.kind)],
                      allocation.name.empty() ? "" : " ", allocation.name)};
}

std::optional<Extent> Memory::nearest(Address address) const {
  std::optional<Extent> best;
  const auto consider = [&](const Extent& extent) {
    if (!best || extent.distance_to(address) < best->distance_to(address))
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
  if (best && address < kHostAddressEnd && best->distance_to(address) > kHostReach)
    return std::nullopt;
  return best;
}

Mistake Memory::explain_range(Address address, uint64_t bytes, std::string_view action) const {
  if (address < kNullPageEnd)
    return null_pointer(action);

  const std::optional<Extent> extent = nearest(address);
  if (address < kHostAddressEnd && !extent)
    return {FindingKind::kHostMemory, std::string(action),
            "no allocation that a GPU can reach is near that address",
            "map the data that the pointer refers to, as in map(p[0:n]); for a pointer in a "
            "struct, map(s, s.p[0:n])"};
  if (address >= kHostAddressEnd && (address - first_address_ >= kAddressSpaceBytes || !extent))
    return wild_pointer(action, "the address belongs to no GPU of this driver",
                        "check that the pointer was initialised, and was made for this device");
  return misused_allocation(action, address, bytes, *extent);
}

Mistake Memory::explain_access(int device, Address address, uint64_t bytes, Access access) const {
  const std::string action = describe_access(address, bytes, access);
  const AllocationPtr allocation = find(address);
  if (!allocation || !allocation->holds(address, bytes))
    return explain_range(address, bytes, action);

  const std::string nearby = extent_of(*allocation).locate(address);
  if (can_access(device, *allocation))
    return {FindingKind::kReadOnly, action, nearby, "do not write to constants"};
  if (allocation->is_on_device())
    return {FindingKind::kWrongDevice, action, nearby,
            "use the same device number for the allocation and the region, or copy the data over"};
  return {FindingKind::kHostMemory, action + ", which this GPU was not given access to", nearby,
          "grant this GPU access to the allocation first"};
}

Mistake Memory::explain_copy(Address address, uint64_t bytes, Access access) const {
  return explain_range(address, bytes, describe_copy(address, bytes, access));
}

Mistake Memory::explain_free(Address address) const {
  return wrong_free(address, nearest(address));
}

}  // namespace tenure::sim
