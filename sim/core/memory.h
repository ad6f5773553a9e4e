#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "sim/core/audit.h"
#include "sim/core/diagnosis.h"
#include "sim/core/types.h"

namespace tenure::sim {

/// How many of the addresses from kHostAddressEnd on one driver takes.
inline constexpr uint64_t kAddressSpaceBytes = uint64_t{3} << 44;

enum class MemoryKind {
  kDevice,      ///< Asked for by the host.
  kHeap,        ///< From malloc in a kernel.
  kModule,      ///< A module's variables or code.
  kManaged,     ///< Managed or fine-grained. It has the same address on the host.
  kPinned,      ///< Page-locked. It has the same address on the host.
  kRegistered,  ///< The program's own memory, page-locked.
};

struct AllocationSpec {
  MemoryKind kind = MemoryKind::kDevice;
  int device = 0;  ///< The owner. The first three kinds count against its capacity.
  uint64_t bytes = 0;
  uint64_t alignment = 256;
  DeviceSet also_accessible = 0;  ///< The first three kinds are always open to their owner.
  bool writable = true;           ///< By kernels.
  std::string name;               ///< Of a module's variable, for messages.
};

/// Whoever holds one keeps `data` valid, even after the program has freed it.
struct Allocation : AllocationSpec {
  Address base = 0;
  std::byte* data = nullptr;
  /// The offset and number of the bytes that may be touched: fewer if a pool has said so, and none
  /// once freed.
  std::atomic<uint64_t> usable_from = 0;
  std::atomic<uint64_t> usable = 0;
  /// The last value of `usable` that was not zero.
  std::atomic<uint64_t> last_usable = 0;
  std::atomic<DeviceSet> accessible = 0;
  std::shared_ptr<void> storage;
  /// What a checker knows of these bytes. Only the checker touches it.
  std::shared_ptr<void> shadow;

  bool is_on_device() const { return kind < MemoryKind::kManaged; }
  bool holds(Address address, uint64_t count) const {
    const uint64_t size = usable.load(std::memory_order_relaxed);
    const uint64_t offset = address - usable_base();
    return offset <= size && count <= size - offset;
  }
  Address usable_base() const { return base + usable_from.load(std::memory_order_relaxed); }
  std::byte* at(Address address) const { return data + (address - base); }
};
using AllocationPtr = std::shared_ptr<Allocation>;

/// All the memory that one driver's devices can address. Allocations have red zones between them,
/// and a device address is used again only after all others have been. Thread-safe.
class Memory {
 public:
  Memory(Audit& audit, Address first_address, uint64_t bytes_per_device);

  /// Null if memory has run out. Module memory is zeroed; the rest starts with a pattern.
  AllocationPtr allocate(AllocationSpec spec);

  enum class HostAddress {
    kSame,   ///< Kernels use the host's address. The range may overlap no other.
    kAlias,  ///< Kernels use an address of its own.
  };
  /// Opens the program's memory to `devices`. Null if it overlaps.
  AllocationPtr register_host(void* start, uint64_t bytes, DeviceSet devices, HostAddress address,
                              int owner = 0);

  /// False if it was freed before; explain_free() has the words for that.
  bool free(Allocation& allocation);
  /// Frees what a destroyed context leaves on `device`. It stays in the live count.
  void abandon(int device);

  /// The first allocation whose extent, as the driver gave it, holds any of these bytes, or null.
  AllocationPtr find(Address address, uint64_t bytes = 1) const;
  std::vector<AllocationPtr> snapshot() const;
  uint64_t available(int device) const;

  /// Lets `device` touch all that `owner` has and will have, or no longer. False if it was so.
  bool set_peer_access(int device, int owner, bool allowed);
  bool can_access(int device, const Allocation& allocation) const;
  /// Lets kernels touch any mapped host memory, as HMM and XNACK do.
  void set_unified(bool unified) { unified_ = unified; }
  bool is_unified() const { return unified_; }

  /// From now on, all of a fresh allocation has the pattern, however large it is.
  void fill_whole_allocations() { fills_whole_allocations_ = true; }

  /// See include/tenure/memory_checker.h. False for a free of what is not in use.
  bool mark_usable(Address address, uint64_t bytes);

  /// Why a kernel's access, one side of a copy or fill, or a free is wrong.
  Mistake explain_access(int device, Address address, uint64_t bytes, Access access) const;
  Mistake explain_copy(Address address, uint64_t bytes, Access access) const;
  Mistake explain_free(Address address) const;

 private:
  static Extent extent_of(const Allocation& allocation);
  std::optional<Extent> nearest(Address address) const;
  Mistake explain_range(Address address, uint64_t bytes, std::string_view action) const;

  // These four need the lock.
  AllocationPtr first_overlap(Address base, uint64_t bytes) const;
  Address fresh_address(uint64_t bytes, uint64_t alignment);
  AllocationPtr insert(AllocationPtr allocation);
  bool erase(Allocation& allocation);

  void count(MemoryKind kind, int change);

  Audit::Counter& live_allocations_;
  Audit::Counter& live_pinned_;
  const Address first_address_;
  const uint64_t bytes_per_device_;
  std::atomic<bool> unified_ = false;
  bool fills_whole_allocations_ = false;
  std::array<std::atomic<DeviceSet>, kMaxDevices> peers_{};

  mutable std::shared_mutex mutex_;
  std::map<Address, AllocationPtr> allocations_;
  std::deque<Extent> freed_;  ///< The latest, newest first.
  std::array<uint64_t, kMaxDevices> used_{};
  Address next_address_;
};

}  // namespace tenure::sim
