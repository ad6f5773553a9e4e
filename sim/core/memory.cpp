#include "sim/core/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "sim/core/observer.h"

namespace tenure::sim {
namespace {

/// Addresses are free of charge on a device, and cost memory on the host.
constexpr uint64_t kDeviceRedZone = 1 << 20;
constexpr uint64_t kHostRedZone = 256;
constexpr size_t kRememberedFrees = 4096;

/// Fresh memory must not look zeroed, but filling all of a large arena would make it resident.
constexpr uint64_t kMostPatternBytes = 64 << 10;
constexpr uint64_t kMostFilledBytes = 16 << 20;

/// Private copies of one short file, side by side, take memory only as they are written.
std::shared_ptr<void> map_unset_pages(uint64_t bytes) {
  const uint64_t piece = std::bit_ceil(std::max<uint64_t>(1 << 20, bytes / 1024));
  const uint64_t total = align_up(bytes, piece);
  void* const start =
      mmap(nullptr, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return nullptr;
  const std::shared_ptr<void> pages(start, [total](void* at) { munmap(at, total); });

  std::vector<std::byte> pattern(piece);
  fill_as_unset(pattern);
  const int file = memfd_create("tenure-unset", MFD_CLOEXEC);
  bool is_mapped = std::cmp_equal(write(file, pattern.data(), piece), piece);
  for (uint64_t at = 0; is_mapped && at < total; at += piece)
    is_mapped = mmap(static_cast<std::byte*>(start) + at, piece, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
  close(file);
  return is_mapped ? pages : nullptr;
}

/// Gives `allocation` its data, aligned as its address will be.
bool add_storage(Allocation& allocation, bool fills_all) {
  fills_all = fills_all && allocation.kind < MemoryKind::kModule;
  if (fills_all && allocation.bytes > kMostFilledBytes) {
    allocation.storage = map_unset_pages(allocation.bytes);
    allocation.data = static_cast<std::byte*>(allocation.storage.get());
    return allocation.data != nullptr;
  }
  const uint64_t margin = allocation.is_on_device() ? 0 : kHostRedZone;
  const uint64_t alignment = allocation.is_on_device() ? 64 : allocation.alignment;
  void* const block = std::calloc(allocation.bytes + alignment + 2 * margin, 1);
  if (block == nullptr)
    return false;
  allocation.storage.reset(block, std::free);
  allocation.data = reinterpret_cast<std::byte*>(
      align_up(reinterpret_cast<uintptr_t>(block) + margin, alignment));
  if (allocation.kind != MemoryKind::kModule)
    fill_as_unset({allocation.data,
                   std::min(allocation.bytes, fills_all ? kMostFilledBytes : kMostPatternBytes)});
  return true;
}

}  // namespace

Memory::Memory(Audit& audit, Address first_address, uint64_t bytes_per_device)
    : live_allocations_(audit.live("allocation")),
      live_pinned_(audit.live("pinned")),
      first_address_(first_address),
      bytes_per_device_(bytes_per_device),
      next_address_(first_address) {}

AllocationPtr Memory::allocate(AllocationSpec spec) {
  auto allocation = std::make_shared<Allocation>(std::move(spec));
  const bool on_device = allocation->is_on_device();
  if (allocation->bytes > (on_device ? available(allocation->device) : kAddressSpaceBytes) ||
      !add_storage(*allocation, fills_whole_allocations_))
    return nullptr;

  const std::lock_guard lock(mutex_);
  if (on_device) {
    if (allocation->bytes > bytes_per_device_ - used_[allocation->device])
      return nullptr;
    used_[allocation->device] += allocation->bytes;
    allocation->accessible = only_device(allocation->device);
    allocation->base = fresh_address(allocation->bytes, allocation->alignment);
  } else {
    allocation->base = reinterpret_cast<Address>(allocation->data);
    // A program that frees a range without unregistering it lets the C library hand it to us.
    while (const AllocationPtr stale = first_overlap(allocation->base, allocation->bytes))
      erase(*stale);
  }
  return insert(std::move(allocation));
}

AllocationPtr Memory::register_host(void* start, uint64_t bytes, DeviceSet devices,
                                    HostAddress address, int owner) {
  constexpr uint64_t kPage = 4096;
  auto allocation = std::make_shared<Allocation>(AllocationSpec{.kind = MemoryKind::kRegistered,
                                                                .device = owner,
                                                                .bytes = bytes,
                                                                .also_accessible = devices});
  allocation->data = static_cast<std::byte*>(start);
  allocation->base = reinterpret_cast<Address>(start);

  const std::lock_guard lock(mutex_);
  if (address == HostAddress::kAlias)
    allocation->base = fresh_address(bytes + kPage, kPage) + allocation->base % kPage;
  else if (first_overlap(allocation->base, bytes))
    return nullptr;
  return insert(std::move(allocation));
}

bool Memory::free(Allocation& allocation) {
  const MemoryKind kind = allocation.kind;
  const std::lock_guard lock(mutex_);
  if (!erase(allocation))
    return false;
  count(kind, -1);
  return true;
}

void Memory::abandon(int device) {
  for (const AllocationPtr& allocation : snapshot()) {
    const std::lock_guard lock(mutex_);
    if (allocation->device == device)
      erase(*allocation);
  }
}

AllocationPtr Memory::find(Address address, uint64_t bytes) const {
  const std::shared_lock lock(mutex_);
  return first_overlap(address, bytes);
}

std::vector<AllocationPtr> Memory::snapshot() const {
  const std::shared_lock lock(mutex_);
  std::vector<AllocationPtr> all;
  all.reserve(allocations_.size());
  for (const auto& [base, allocation] : allocations_)
    all.push_back(allocation);
  return all;
}

uint64_t Memory::available(int device) const {
  const std::shared_lock lock(mutex_);
  return bytes_per_device_ - used_[device];
}

bool Memory::set_peer_access(int device, int owner, bool allowed) {
  const DeviceSet bit = only_device(owner);
  const DeviceSet before = allowed ? peers_[device].fetch_or(bit) : peers_[device].fetch_and(~bit);
  return ((before & bit) != 0) != allowed;
}

bool Memory::can_access(int device, const Allocation& allocation) const {
  return (allocation.accessible & only_device(device)) != 0 ||
         (allocation.is_on_device() ? (peers_[device] & only_device(allocation.device)) != 0
                                    : is_unified());
}

bool Memory::mark_usable(Address address, uint64_t bytes) {
  const AllocationPtr allocation = find(address);
  if (bytes == 0)
    return allocation && allocation->usable_base() == address &&
           allocation->usable.exchange(0) != 0;
  if (allocation) {
    const uint64_t offset = allocation->usable_from = address - allocation->base;
    allocation->usable = allocation->last_usable = std::min(bytes, allocation->bytes - offset);
  }
  return true;
}

AllocationPtr Memory::first_overlap(Address base, uint64_t bytes) const {
  const auto after = allocations_.upper_bound(base);
  if (after != allocations_.begin()) {
    const AllocationPtr& before = std::prev(after)->second;
    if (base - before->base < std::max<uint64_t>(before->bytes, 1))
      return before;
  }
  return after != allocations_.end() && after->first - base < bytes ? after->second : nullptr;
}

Address Memory::fresh_address(uint64_t bytes, uint64_t alignment) {
  while (true) {
    const Address base = align_up(next_address_ + kDeviceRedZone, alignment);
    const Address end = base + bytes + kDeviceRedZone;
    if (end > first_address_ + kAddressSpaceBytes) {
      next_address_ = first_address_;
    } else if (const AllocationPtr taken = first_overlap(next_address_, end - next_address_)) {
      next_address_ = taken->base + taken->bytes + 1;
    } else {
      next_address_ = base + bytes + 1;
      return base;
    }
  }
}

AllocationPtr Memory::insert(AllocationPtr allocation) {
  allocation->usable = allocation->last_usable = allocation->bytes;
  allocation->accessible |= allocation->also_accessible;
  count(allocation->kind, +1);
  return allocations_[allocation->base] = std::move(allocation);
}

bool Memory::erase(Allocation& allocation) {
  const auto found = allocations_.find(allocation.base);
  if (found == allocations_.end() || found->second.get() != &allocation)
    return false;
  allocation.usable = 0;
  if (allocation.is_on_device())
    used_[allocation.device] -= allocation.bytes;
  // A range that is no longer registered is plain host memory again.
  if (allocation.kind != MemoryKind::kRegistered)
    freed_.push_front(extent_of(allocation));
  if (freed_.size() > kRememberedFrees)
    freed_.pop_back();
  allocations_.erase(found);
  return true;
}

void Memory::count(MemoryKind kind, int change) {
  if (kind == MemoryKind::kDevice || kind == MemoryKind::kManaged)
    live_allocations_ += change;
  else if (kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered)
    live_pinned_ += change;
}

}  // namespace tenure::sim
