#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/base/address_hints.h"
#include "common/base/mistake.h"
#include "common/base/per_thread.h"
#include "common/base/spin_lock.h"
#include "common/device/backend.h"
#include "common/device/on_device.h"
#include "common/device/pending_work.h"

namespace tenure {

/// One device's memory. It owns every block, so what the program forgets goes with it.
///
/// A block is one driver allocation. Freed blocks are kept for reuse up to a limit: small ones by
/// the thread that freed them, the rest in a shared cache that drops the least recently used.
/// Thread-safe, and reusing a small block writes to no cache line that another thread uses.
///
/// A block has the size that was asked for, so a program can fill the device. Only when a cached
/// block was just too small is its successor rounded up, for a program whose sizes vary.
///
/// Reuse would hide a use after free from a memory checker. So with one, what the program itself
/// allocated waits in a quarantine first, as does every block that is not to be reused.
class MemoryPool {
 public:
  struct Limits {
    uint64_t cached_bytes = 0;
    uint64_t largest_cached_block = 0;
    uint64_t quarantined_bytes = 0;
    /// Of the driver's allocations.
    uint32_t alignment = 1;
  };

  struct Request {
    size_t bytes;
    MemoryKind kind;
    Requester requester = Requester::kRuntime;
    Placement placement;
  };

  struct Allocation {
    DeviceRange range;
    MemoryKind kind;
  };

  MemoryPool(backend::Context& context, std::string_view label, PendingWork& pending, Limits limits,
             backend::Driver::MarkUsable mark_usable = nullptr);

  /// The quick part of allocate(): a small block that this thread has freed, or else null.
  DeviceAddress reuse(const Request& request);
  /// Before it refuses, it waits for early frees and gives every unused block back to the driver.
  Result<DeviceAddress> allocate(const Request& request);

  /// The block is reused, or returned to the driver, once no queued work may use it. Answers with
  /// the allocation's size, or 0 unless a live one starts at `address`.
  [[nodiscard]] size_t free(DeviceAddress address);
  /// Also empties the quarantine.
  void empty_cache();

  /// The live allocation that contains `address`.
  std::optional<Allocation> find(DeviceAddress address);
  /// Whether that is an allocation of device memory. Quick for an address far from all of them.
  bool is_device_memory(DeviceAddress address) {
    return address >= lowest_.load(std::memory_order_relaxed) &&
           address < highest_.load(std::memory_order_relaxed) && search_device_memory(address);
  }
  /// The allocation, live or freed, whose block contains `address`. It names no owner.
  std::optional<Extent> extent_at(DeviceAddress address);
  std::vector<Allocation> live_allocations();
  uint64_t cached_bytes();

  /// Takes every lock.
  void lock();
  /// The same, at a moment when every block is listed, so that a forked child can release them all.
  void lock_for_fork();
  void unlock();

 private:
  /// Sizes fall into four classes per doubling, from kSmallest.
  static constexpr size_t kSmallest = 64;
  static constexpr size_t kLargestSmall = 32 << 10;
  static constexpr size_t kSmallClasses = 37;
  static constexpr size_t kLists = kSmallClasses * kMemoryKinds;
  static constexpr size_t kMostQuarantined = 1024;

  /// On a line of its own, since its user writes to it while other threads search the table.
  struct alignas(kCacheLine) Block {
    OnDevice<backend::Memory> memory;
    DeviceAddress address;
    size_t capacity;
    MemoryKind kind;
    bool is_cacheable;
    /// Which list of a thread's cache takes it. kLists if none does.
    uint8_t list;
    Requester requester;
    /// Where its latest allocation starts.
    std::atomic<DeviceAddress> start;
    /// What its user asked for; 0 once freed.
    std::atomic<size_t> bytes_in_use;
    std::atomic<size_t> bytes_when_freed;
    PendingWork::Time allocated;
    Block* next_cached;
  };

  struct ThreadCache {
    /// Holding any one of these is enough to read blocks_ and hints_; writing takes them all.
    SpinLock lock;
    size_t bytes;
    std::array<Block*, kLists> lists;
  };

  struct Cached {
    Block* block;
    uint64_t age;
  };

  static size_t round_up(size_t bytes);
  static size_t list_for(size_t bytes, MemoryKind kind);

  /// What a block needs to hold the request wherever the driver puts it.
  size_t room_for(const Request& request) const;
  Result<Block*> find_or_create_block(size_t room, MemoryKind kind);
  Result<Block*> create_block_when_full(size_t room, MemoryKind kind);
  bool has_unused_block();
  Result<Block*> create_block(size_t capacity, MemoryKind kind, bool is_cacheable);
  void destroy_block(Block& block);
  DeviceAddress hand_out(Block& block, const Request& request);
  bool search_device_memory(DeviceAddress address);
  /// These two need a thread cache's lock.
  Block* block_starting_at(DeviceAddress address);
  Block* block_at(DeviceAddress address) const;

  Block* take_own(size_t room, MemoryKind kind);
  Block* take_shared(size_t room, MemoryKind kind);
  bool keep_in(ThreadCache& cache, Block& block) const;
  void retire_after_users(Block& block);
  /// For a freed block that no queued work may use.
  void retire(Block& block);
  void recycle(Block& block);
  void shrink_quarantine(uint64_t most_bytes);
  void shrink_shared_cache(uint64_t most_bytes);

  backend::Context& context_;
  const std::string_view label_;
  PendingWork& pending_;
  const backend::Driver::MarkUsable mark_usable_;
  const uint64_t thread_cache_limit_;
  const uint64_t shared_cache_limit_;
  const uint64_t largest_cached_block_;
  const uint64_t quarantine_limit_;
  const uint32_t alignment_;
  /// Threads that have found the device full. While there are any, nothing is cached.
  std::atomic<int> starving_ = 0;
  /// Blocks that may be ours already, and are not yet listed. It rises only under a lock.
  std::atomic<int> coming_ = 0;
  /// Blocks that are no longer listed, and not yet the driver's again.
  std::atomic<int> dying_ = 0;

  std::map<DeviceAddress, std::unique_ptr<Block>> blocks_;
  AddressHints<Block> hints_;
  /// Every block of device memory has lain between these.
  std::atomic<DeviceAddress> lowest_{DeviceAddress(UINT64_MAX)};
  std::atomic<DeviceAddress> highest_{};
  PerThread<ThreadCache> thread_caches_;

  SpinLock shared_lock_;
  /// By the largest size of each class.
  std::map<std::pair<size_t, MemoryKind>, std::deque<Cached>> shared_cache_;
  uint64_t shared_bytes_ = 0;
  uint64_t next_age_ = 0;
  /// Oldest first.
  std::list<Block*> quarantine_;
  uint64_t quarantined_bytes_ = 0;
};

}  // namespace tenure
