#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/basics/per_thread.h"
#include "common/basics/spin_lock.h"
#include "common/device/backend.h"
#include "common/device/pending_work.h"

namespace tenure {

/// One device's memory. It owns every block, so what the program forgets goes with it.
///
/// A block is one driver allocation. Freed blocks are kept for reuse up to a limit: small ones by
/// the thread that freed them, the rest in a shared cache that drops the least recently used.
/// Thread-safe, and reusing a small block writes to no cache line that another thread uses.
class MemoryPool {
 public:
  struct Limits {
    uint64_t cached_bytes;
    uint64_t largest_cached_block;
  };

  struct Allocation {
    DeviceRange range;
    MemoryKind kind;
  };

  MemoryPool(backend::Context& context, PendingWork& pending, Limits limits,
             backend::Driver::MarkUsable mark_usable = nullptr);

  /// Running out leaves the cache as it is: the caller empties it and tries allocate_exactly.
  Result<DeviceAddress> allocate(size_t bytes, MemoryKind kind);
  /// Straight from the driver, with no rounding.
  Result<DeviceAddress> allocate_exactly(size_t bytes, MemoryKind kind);
  /// The block is reused, or returned to the driver, once no queued work may use it.
  Status free(DeviceAddress address);
  void empty_cache();

  /// The live allocation that contains `address`.
  std::optional<Allocation> find(DeviceAddress address);
  std::vector<Allocation> live_allocations();
  uint64_t cached_bytes();

  /// Takes every lock, as around fork.
  void lock();
  void unlock();

 private:
  /// Sizes up to kLargestSmall are rounded to four steps per doubling, from kSmallest.
  static constexpr size_t kSmallest = 64;
  static constexpr size_t kLargestSmall = 32 << 10;
  static constexpr size_t kSmallClasses = 37;

  /// On a line of its own, since its user writes to it while other threads search the table.
  struct alignas(kCacheLine) Block {
    std::unique_ptr<backend::Memory> memory;
    DeviceAddress address;
    size_t capacity;
    MemoryKind kind;
    bool is_cacheable;
    /// What its user asked for; 0 once freed.
    std::atomic<size_t> bytes_in_use;
    PendingWork::Time allocated;
    Block* next_cached;
  };

  struct ThreadCache {
    /// Holding any one of these is enough to read blocks_; writing takes them all.
    SpinLock lock;
    size_t bytes;
    std::array<std::array<Block*, kSmallClasses>, kMemoryKinds> lists;

    Block*& list_for(size_t capacity, MemoryKind kind);
  };

  struct Cached {
    Block* block;
    uint64_t age;
  };

  class DeferredFree;

  static size_t round_up(size_t bytes);

  Result<Block*> create_block(size_t capacity, MemoryKind kind, bool is_cacheable);
  void destroy_block(Block& block);
  DeviceAddress hand_out(Block& block, size_t bytes);

  Block* take_cached(size_t capacity, MemoryKind kind);
  bool keep_in(ThreadCache& cache, Block& block) const;
  void recycle(Block& block);
  void shrink_shared_cache(uint64_t most_bytes);

  backend::Context& context_;
  PendingWork& pending_;
  const backend::Driver::MarkUsable mark_usable_;
  const uint64_t thread_cache_limit_;
  const uint64_t shared_cache_limit_;
  const uint64_t largest_cached_block_;

  std::map<DeviceAddress, std::unique_ptr<Block>> blocks_;
  PerThread<ThreadCache> thread_caches_;

  SpinLock shared_lock_;
  std::map<std::pair<size_t, MemoryKind>, std::deque<Cached>> shared_cache_;
  uint64_t shared_bytes_ = 0;
  uint64_t next_age_ = 0;
};

}  // namespace tenure
