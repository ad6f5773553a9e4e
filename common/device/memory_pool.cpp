#include "common/device/memory_pool.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "common/os/messages.h"

namespace tenure {
namespace {

constexpr uint64_t kLargestThreadCache = 256 << 10;
/// Drivers and huge pages work in this unit, so no large block wastes more.
constexpr size_t kLargestStep = 2 << 20;
/// Past this, rounding could overflow, here or in a driver.
constexpr size_t kLargestRequest = size_t{1} << 56;

/// A free must succeed when the host has no memory left in which to list the block.
template <class Add>
bool could_list(Add add) {
  try {
    add();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace

MemoryPool::MemoryPool(backend::Context& context, std::string_view label, PendingWork& pending,
                       Limits limits, backend::Driver::MarkUsable mark_usable)
    : context_(context),
      label_(label),
      pending_(pending),
      mark_usable_(mark_usable),
      thread_cache_limit_(std::min(kLargestThreadCache, limits.cached_bytes / (4 * kThreadSlots))),
      shared_cache_limit_(limits.cached_bytes - thread_cache_limit_ * kThreadSlots),
      largest_cached_block_(std::min(limits.largest_cached_block, shared_cache_limit_)),
      quarantine_limit_(limits.quarantined_bytes),
      alignment_(limits.alignment) {}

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

inline size_t MemoryPool::room_for(const Request& request) const {
  const auto [modulus, remainder] = request.placement;
  return std::max<size_t>(request.bytes, 1) + (remainder & (alignment_ - 1)) +
         (std::max(modulus, alignment_) - alignment_);
}

/// The block may be too small.
inline MemoryPool::Block* MemoryPool::take_own(size_t room, MemoryKind kind) {
  ThreadCache& cache = thread_caches_.mine();
  Block*& list = cache.lists[list_for(room, kind)];
  const std::lock_guard guard(cache.lock);
  if (list == nullptr)
    return nullptr;
  cache.bytes -= list->capacity;
  return std::exchange(list, list->next_cached);
}

DeviceAddress MemoryPool::reuse(const Request& request) {
  const size_t room = room_for(request);
  if (std::max(room, request.bytes) > std::min(kLargestSmall, largest_cached_block_))
    return {};
  Block* block = take_own(room, request.kind);
  if (block != nullptr && block->capacity >= room) [[likely]]
    return hand_out(*block, request);
  if (block != nullptr)
    recycle(*block);
  return {};
}

Result<DeviceAddress> MemoryPool::allocate(const Request& request) {
  if (request.bytes > kLargestRequest)
    return fail(Error::Kind::kOutOfMemory, "no device has that much memory");
  const size_t room = room_for(request);
  Result<Block*> block = find_or_create_block(room, request.kind);
  if (!block && block.error().kind == Error::Kind::kOutOfMemory)
    block = create_block_when_full(room, request.kind);
  return hand_out(*TENURE_TRY(std::move(block)), request);
}

Result<MemoryPool::Block*> MemoryPool::find_or_create_block(size_t room, MemoryKind kind) {
  if (room > largest_cached_block_)
    return create_block(room, kind, false);
  Block* cached = room <= kLargestSmall ? take_own(room, kind) : nullptr;
  if (cached == nullptr)
    cached = take_shared(room, kind);
  if (cached == nullptr)
    // The driver rounds this far in any case.
    return create_block(
        std::clamp((room + alignment_ - 1) & -size_t{alignment_}, kSmallest, round_up(room)), kind,
        true);
  if (cached->capacity >= room)
    return cached;
  destroy_block(*cached);
  return create_block(round_up(room), kind, true);
}

Result<MemoryPool::Block*> MemoryPool::create_block_when_full(size_t room, MemoryKind kind) {
  // Other threads may be in the midst of freeing, and on a busy device some always are.
  constexpr int kMostTries = 128;
  TENURE_TRACE(kMemory, "{} is full: emptying its cache", label_);
  ++starving_;
  Result<Block*> block;
  Backoff backoff;
  for (int tries = 1;; ++tries, backoff.pause()) {
    pending_.wait_for_held();
    empty_cache();
    const bool is_last = !has_unused_block() || tries == kMostTries;
    block = create_block(room, kind, room >= kSmallest && room <= largest_cached_block_);
    if (block || block.error().kind != Error::Kind::kOutOfMemory || is_last)
      break;
  }
  --starving_;
  return block;
}

bool MemoryPool::has_unused_block() {
  const std::lock_guard guard(thread_caches_.mine().lock);
  return dying_ != 0 || std::ranges::any_of(blocks_, [](const auto& entry) {
           return entry.second->bytes_in_use == 0;
         });
}

inline DeviceAddress MemoryPool::hand_out(Block& block, const Request& request) {
  const auto [modulus, remainder] = request.placement;
  // Under guards, a block smaller than the alignment has none.
  const uint64_t aligned = block.address.value() & -uint64_t{alignment_};
  const DeviceAddress start = block.address + ((remainder - aligned) & (modulus - 1));
  if (const DeviceAddress earlier = block.start.load(std::memory_order_relaxed); earlier != start) {
    hints_.set(earlier.value(), nullptr);
    hints_.set(start.value(), &block);
    block.start.store(start, std::memory_order_relaxed);
  }
  const size_t bytes = std::max<size_t>(request.bytes, 1);
  block.requester = request.requester;
  block.allocated = pending_.now();
  block.bytes_in_use.store(bytes, std::memory_order_release);
  if (mark_usable_ != nullptr) [[unlikely]]
    mark_usable_(start.value(), bytes);
  return start;
}

inline MemoryPool::Block* MemoryPool::block_starting_at(DeviceAddress address) {
  Block* block = hints_.guess(address.value());
  if (block == nullptr || block->start.load(std::memory_order_relaxed) != address) [[unlikely]]
    block = block_at(address);
  return block != nullptr && block->start.load(std::memory_order_relaxed) == address ? block
                                                                                     : nullptr;
}

inline bool MemoryPool::keep_in(ThreadCache& cache, Block& block) const {
  if (block.list == kLists || cache.bytes + block.capacity > thread_cache_limit_ ||
      starving_.load(std::memory_order_relaxed) != 0)
    return false;
  block.next_cached = std::exchange(cache.lists[block.list], &block);
  cache.bytes += block.capacity;
  return true;
}

size_t MemoryPool::free(DeviceAddress address) {
  ThreadCache& cache = thread_caches_.mine();
  std::unique_lock guard(cache.lock);
  Block* const block = block_starting_at(address);
  const size_t bytes = block ? block->bytes_in_use.exchange(0, std::memory_order_acq_rel) : 0;
  if (bytes == 0) [[unlikely]]
    return 0;
  block->bytes_when_freed.store(bytes, std::memory_order_relaxed);
  if (pending_.is_idle() && mark_usable_ == nullptr && keep_in(cache, *block)) [[likely]]
    return bytes;
  guard.unlock();
  if (pending_.may_use(block->allocated))
    retire_after_users(*block);
  else
    retire(*block);
  return bytes;
}

[[gnu::noinline]] void MemoryPool::retire_after_users(Block& block) {
  pending_.release_after_users(block.allocated, on_release([this, &block] { retire(block); }));
}

[[gnu::noinline]] void MemoryPool::retire(Block& block) {
  if (mark_usable_ == nullptr) {
    recycle(block);
    return;
  }
  mark_usable_(block.start.load().value(), 0);
  if (block.is_cacheable && (block.requester == Requester::kRuntime || quarantine_limit_ == 0)) {
    recycle(block);
  } else if (block.capacity <= quarantine_limit_ && starving_ == 0 && could_list([&] {
               const std::lock_guard guard(shared_lock_);
               quarantine_.push_back(&block);
               quarantined_bytes_ += block.capacity;
             })) {
    shrink_quarantine(quarantine_limit_);
  } else {
    destroy_block(block);  // From here on, the checker remembers it.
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

[[gnu::noinline]] void MemoryPool::recycle(Block& block) {
  if (!block.is_cacheable || starving_ != 0) {
    destroy_block(block);
    return;
  }
  ThreadCache& cache = thread_caches_.mine();
  if (const std::lock_guard guard(cache.lock); keep_in(cache, block))
    return;
  std::unique_lock guard(shared_lock_);
  if (!could_list([&] {
        shared_cache_[{round_up(block.capacity), block.kind}].push_back({&block, next_age_++});
      })) {
    guard.unlock();
    destroy_block(block);
    return;
  }
  shared_bytes_ += block.capacity;
  if (shared_bytes_ > shared_cache_limit_) {
    guard.unlock();
    shrink_shared_cache(shared_cache_limit_);
  }
}

/// The block may be too small.
MemoryPool::Block* MemoryPool::take_shared(size_t room, MemoryKind kind) {
  const std::lock_guard guard(shared_lock_);
  const auto found = shared_cache_.find({round_up(room), kind});
  if (found == shared_cache_.end() || found->second.empty())
    return nullptr;
  Block* block = found->second.back().block;
  found->second.pop_back();
  shared_bytes_ -= block->capacity;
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
  struct Coming {
    explicit Coming(MemoryPool& pool) : count(pool.coming_) {
      const std::lock_guard guard(pool.thread_caches_.mine().lock);
      ++count;
    }
    ~Coming() { --count; }
    std::atomic<int>& count;
  } const coming(*this);

  auto block = std::make_unique<Block>();
  block->memory = on_device(TENURE_TRY(context_.allocate(capacity, kind)), label_);
  block->start = block->address = block->memory->address();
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
  ++dying_;
  {
    decltype(blocks_)::node_type removed;  // destroyed after the guard
    const std::lock_guard guard(*this);
    hints_.set(block.start.load().value(), nullptr);
    removed = blocks_.extract(block.address);
  }
  --dying_;
}

MemoryPool::Block* MemoryPool::block_at(DeviceAddress address) const {
  const auto above = blocks_.upper_bound(address);
  if (above == blocks_.begin())
    return nullptr;
  Block& block = *std::prev(above)->second;
  return DeviceRange{block.address, block.capacity}.contains(address) ? &block : nullptr;
}

std::optional<MemoryPool::Allocation> MemoryPool::find(DeviceAddress address) {
  const std::lock_guard guard(thread_caches_.mine().lock);
  const Block* block = block_at(address);
  if (block == nullptr)
    return std::nullopt;
  const DeviceRange range{block->start, block->bytes_in_use};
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
  return Extent{block->start.load().value(), bytes != 0 ? bytes : block->bytes_when_freed.load(),
                bytes == 0};
}

std::vector<MemoryPool::Allocation> MemoryPool::live_allocations() {
  std::vector<Allocation> live;
  const std::lock_guard guard(thread_caches_.mine().lock);
  for (const auto& [address, block] : blocks_)
    if (const size_t bytes = block->bytes_in_use; bytes != 0)
      live.push_back({{block->start, bytes}, block->kind});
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

void MemoryPool::lock_for_fork() {
  lock();
  // A checker has a lock of its own, which the fork may already hold against those threads.
  for (Backoff backoff; mark_usable_ == nullptr && coming_ + dying_ != 0; lock()) {
    unlock();
    backoff.pause();
  }
}

void MemoryPool::unlock() {
  for (ThreadCache& cache : thread_caches_)
    cache.lock.unlock();
  shared_lock_.unlock();
}

}  // namespace tenure
