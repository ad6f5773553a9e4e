#include "common/device/memory_pool.h"

#include <algorithm>
#include <bit>
#include <mutex>

namespace tenure {
namespace {

constexpr uint64_t kLargestThreadCache = 256 << 10;
/// Drivers and huge pages work in this unit, so no large block wastes more.
constexpr size_t kLargestStep = 2 << 20;
/// Past this, rounding could overflow, here or in a driver.
constexpr size_t kLargestRequest = size_t{1} << 56;

}  // namespace

class MemoryPool::DeferredFree : public backend::Object {
 public:
  DeferredFree(MemoryPool& pool, Block& block) : pool_(pool), block_(block) {}
  ~DeferredFree() override { pool_.retire(block_); }

 private:
  MemoryPool& pool_;
  Block& block_;
};

MemoryPool::MemoryPool(backend::Context& context, std::string_view label, PendingWork& pending,
                       Limits limits, backend::Driver::MarkUsable mark_usable)
    : context_(context),
      label_(label),
      pending_(pending),
      mark_usable_(mark_usable),
      thread_cache_limit_(std::min(kLargestThreadCache, limits.cached_bytes / (4 * kThreadSlots))),
      shared_cache_limit_(limits.cached_bytes - thread_cache_limit_ * kThreadSlots),
      largest_cached_block_(std::min(limits.largest_cached_block, shared_cache_limit_)),
      quarantine_limit_(limits.quarantined_bytes) {}

size_t MemoryPool::round_up(size_t bytes) {
  if (bytes <= kSmallest)
    return kSmallest;
  const size_t step = std::min(std::bit_floor(bytes - 1) / 4, kLargestStep);
  return (bytes + step - 1) & ~(step - 1);
}

/// For a small size. Sizes that round up alike share a list.
inline size_t MemoryPool::list_for(size_t bytes, MemoryKind kind) {
  // The last byte's offset is 4, 5, 6 or 7 times a power of two, and a remainder.
  const size_t last = std::max(bytes, kSmallest) - 1;
  const size_t shift = std::bit_width(last) - 3;
  constexpr size_t kFirstShift = std::bit_width(kSmallest - 1) - 3;
  return static_cast<size_t>(kind) * kSmallClasses + (shift - kFirstShift) * 4 + (last >> shift) -
         7;
}

DeviceAddress MemoryPool::reuse(size_t bytes, MemoryKind kind, Requester requester) {
  if (bytes == 0 || bytes > std::min(kLargestSmall, largest_cached_block_))
    return {};
  ThreadCache& cache = thread_caches_.mine();
  Block*& list = cache.lists[list_for(bytes, kind)];
  Block* block = nullptr;
  {
    const std::lock_guard guard(cache.lock);
    if (list == nullptr)
      return {};
    block = std::exchange(list, list->next_cached);
    cache.bytes -= block->capacity;
  }
  return hand_out(*block, bytes, requester);
}

Result<DeviceAddress> MemoryPool::allocate(size_t bytes, MemoryKind kind, Requester requester) {
  bytes = std::max<size_t>(bytes, 1);
  if (bytes > std::min(largest_cached_block_, kLargestRequest)) [[unlikely]]
    return allocate_exactly(bytes, kind);
  if (const DeviceAddress reused = reuse(bytes, kind, requester); reused != DeviceAddress())
    return reused;
  const size_t capacity = round_up(bytes);
  Block* block = take_shared(capacity, kind);
  if (block == nullptr) [[unlikely]]
    block = TENURE_TRY(create_block(capacity, kind, true));
  return hand_out(*block, bytes, requester);
}

Result<DeviceAddress> MemoryPool::allocate_exactly(size_t bytes, MemoryKind kind) {
  if (bytes > kLargestRequest)
    return fail(Error::Kind::kOutOfMemory, "no device has that much memory");
  bytes = std::max<size_t>(bytes, 1);
  return hand_out(*TENURE_TRY(create_block(bytes, kind, false)), bytes, Requester::kRuntime);
}

inline DeviceAddress MemoryPool::hand_out(Block& block, size_t bytes, Requester requester) {
  block.requester = requester;
  block.allocated = pending_.now();
  block.bytes_in_use.store(bytes, std::memory_order_release);
  if (mark_usable_ != nullptr) [[unlikely]]
    mark_usable_(block.address.value(), bytes);
  return block.address;
}

inline MemoryPool::Block* MemoryPool::block_starting_at(DeviceAddress address) const {
  if (Block* block = hints_.guess(address.value()); block != nullptr && block->address == address)
    return block;
  const auto found = blocks_.find(address);
  return found != blocks_.end() ? found->second.get() : nullptr;
}

inline bool MemoryPool::keep_in(ThreadCache& cache, Block& block) const {
  if (block.list == kLists || cache.bytes + block.capacity > thread_cache_limit_)
    return false;
  block.next_cached = std::exchange(cache.lists[block.list], &block);
  cache.bytes += block.capacity;
  return true;
}

bool MemoryPool::free(DeviceAddress address) {
  ThreadCache& cache = thread_caches_.mine();
  Block* block = nullptr;
  {
    const std::lock_guard guard(cache.lock);
    block = block_starting_at(address);
    const size_t bytes = block ? block->bytes_in_use.exchange(0, std::memory_order_acq_rel) : 0;
    if (bytes == 0) [[unlikely]]
      return false;
    block->bytes_when_freed.store(bytes, std::memory_order_relaxed);
    if (pending_.is_idle() && mark_usable_ == nullptr && keep_in(cache, *block)) [[likely]]
      return true;
  }
  if (pending_.may_use(block->allocated))
    retire_after_users(*block);
  else
    retire(*block);
  return true;
}

[[gnu::noinline]] void MemoryPool::retire_after_users(Block& block) {
  pending_.release_after_users(block.allocated, std::make_unique<DeferredFree>(*this, block));
}

void MemoryPool::retire(Block& block) {
  if (mark_usable_ == nullptr) {
    recycle(block);
    return;
  }
  mark_usable_(block.address.value(), 0);
  if (block.is_cacheable && (block.requester == Requester::kRuntime || quarantine_limit_ == 0)) {
    recycle(block);
  } else if (block.capacity > quarantine_limit_) {
    destroy_block(block);  // From here on, the checker remembers it.
  } else {
    std::unique_lock guard(shared_lock_);
    quarantine_.push_back(&block);
    quarantined_bytes_ += block.capacity;
    guard.unlock();
    shrink_quarantine(quarantine_limit_);
  }
}

void MemoryPool::shrink_quarantine(uint64_t most_bytes) {
  for (std::unique_lock guard(shared_lock_);
       quarantined_bytes_ > most_bytes || quarantine_.size() > kMostQuarantined; guard.lock()) {
    Block& block = *quarantine_.front();
    quarantine_.pop_front();
    quarantined_bytes_ -= block.capacity;
    guard.unlock();
    recycle(block);
  }
}

void MemoryPool::recycle(Block& block) {
  if (!block.is_cacheable) {
    destroy_block(block);
    return;
  }
  ThreadCache& cache = thread_caches_.mine();
  if (const std::lock_guard guard(cache.lock); keep_in(cache, block))
    return;
  std::unique_lock guard(shared_lock_);
  shared_cache_[{block.capacity, block.kind}].push_back({&block, next_age_++});
  shared_bytes_ += block.capacity;
  if (shared_bytes_ > shared_cache_limit_) {
    guard.unlock();
    shrink_shared_cache(shared_cache_limit_);
  }
}

MemoryPool::Block* MemoryPool::take_shared(size_t capacity, MemoryKind kind) {
  const std::lock_guard guard(shared_lock_);
  const auto found = shared_cache_.find({capacity, kind});
  if (found == shared_cache_.end() || found->second.empty())
    return nullptr;
  Block* block = found->second.back().block;
  found->second.pop_back();
  shared_bytes_ -= capacity;
  return block;
}

void MemoryPool::shrink_shared_cache(uint64_t most_bytes) {
  for (std::unique_lock guard(shared_lock_); shared_bytes_ > most_bytes; guard.lock()) {
    std::erase_if(shared_cache_, [](const auto& entry) { return entry.second.empty(); });
    std::deque<Cached>& oldest = std::ranges::min_element(shared_cache_, {}, [](const auto& entry) {
                                   return entry.second.front().age;
                                 })->second;
    Block& block = *oldest.front().block;
    oldest.pop_front();
    shared_bytes_ -= block.capacity;
    guard.unlock();
    destroy_block(block);
  }
}

void MemoryPool::empty_cache() {
  shrink_quarantine(0);
  for (ThreadCache& cache : thread_caches_) {
    std::unique_lock guard(cache.lock);
    const auto lists = std::exchange(cache.lists, {});
    cache.bytes = 0;
    guard.unlock();
    for (Block* block : lists)
      while (block != nullptr)
        destroy_block(*std::exchange(block, block->next_cached));
  }
  shrink_shared_cache(0);
}

Result<MemoryPool::Block*> MemoryPool::create_block(size_t capacity, MemoryKind kind,
                                                    bool is_cacheable) {
  auto block = std::make_unique<Block>();
  block->memory = on_device(TENURE_TRY(context_.allocate(capacity, kind)), label_);
  block->address = block->memory->address();
  block->capacity = capacity;
  block->kind = kind;
  block->is_cacheable = is_cacheable;
  block->list = is_cacheable && capacity <= kLargestSmall ? list_for(capacity, kind) : kLists;

  const std::lock_guard guard(*this);
  if (kind == MemoryKind::kDevice) {
    lowest_ = std::min(lowest_.load(), block->address);
    highest_ = std::max(highest_.load(), block->address + capacity);
  }
  std::unique_ptr<Block>& owner = blocks_[block->address];
  owner = std::move(block);
  hints_.set(owner->address.value(), owner.get());
  return owner.get();
}

void MemoryPool::destroy_block(Block& block) {
  decltype(blocks_)::node_type removed;  // destroyed after the guard
  const std::lock_guard guard(*this);
  hints_.set(block.address.value(), nullptr);
  removed = blocks_.extract(block.address);
}

const MemoryPool::Block* MemoryPool::block_at(DeviceAddress address) const {
  const auto above = blocks_.upper_bound(address);
  if (above == blocks_.begin())
    return nullptr;
  const Block& block = *std::prev(above)->second;
  return DeviceRange{block.address, block.capacity}.contains(address) ? &block : nullptr;
}

std::optional<MemoryPool::Allocation> MemoryPool::find(DeviceAddress address) {
  const std::lock_guard guard(thread_caches_.mine().lock);
  const Block* block = block_at(address);
  if (block == nullptr)
    return std::nullopt;
  const DeviceRange range{block->address, block->bytes_in_use};
  return range.contains(address) ? std::optional(Allocation{range, block->kind}) : std::nullopt;
}

bool MemoryPool::search_device_memory(DeviceAddress address) {
  const std::optional<Allocation> found = find(address);
  return found && found->kind == MemoryKind::kDevice;
}

std::optional<Extent> MemoryPool::extent_at(DeviceAddress address) {
  const std::lock_guard guard(thread_caches_.mine().lock);
  const Block* block = block_at(address);
  if (block == nullptr)
    return std::nullopt;
  const size_t bytes = block->bytes_in_use;
  return Extent{block->address.value(), bytes != 0 ? bytes : block->bytes_when_freed.load(),
                bytes == 0};
}

std::vector<MemoryPool::Allocation> MemoryPool::live_allocations() {
  std::vector<Allocation> live;
  const std::lock_guard guard(thread_caches_.mine().lock);
  for (const auto& [address, block] : blocks_)
    if (const size_t bytes = block->bytes_in_use; bytes != 0)
      live.push_back({{address, bytes}, block->kind});
  return live;
}

uint64_t MemoryPool::cached_bytes() {
  const std::lock_guard guard(*this);
  uint64_t bytes = shared_bytes_ + quarantined_bytes_;
  for (const ThreadCache& cache : thread_caches_)
    bytes += cache.bytes;
  return bytes;
}

void MemoryPool::lock() {
  shared_lock_.lock();
  for (ThreadCache& cache : thread_caches_)
    cache.lock.lock();
}

void MemoryPool::unlock() {
  for (ThreadCache& cache : thread_caches_)
    cache.lock.unlock();
  shared_lock_.unlock();
}

}  // namespace tenure
