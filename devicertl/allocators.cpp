// OpenMP's allocators. Every memory space is the heap.

#include "atomic.h"
#include "checking/checking.h"
#include "stack.h"
#include "thread.h"

using namespace tenure;

namespace {

/// omp_allocator_handle_t: zero, a small number for a predefined allocator, or an Allocator*.
using Handle = u64;
constexpr Handle kNoAllocator = 0;
constexpr Handle kDefaultAllocator = 1;
constexpr Handle kMostPredefined = 1024;

constexpr u64 kHeapAlignment = 16;

/// omp_alloctrait_t.
struct Trait {
  enum Key : i32 { kAlignment = 2, kPoolSize = 4, kFallback = 5, kFallbackData = 6 };
  static constexpr u64 kDefaultValue = ~u64{0};

  Key key;
  u64 value;
};

struct Allocator {
  enum Fallback : u64 { kToDefault = 11, kToNull, kToAbort, kToOther };

  u64 alignment = 1;
  u64 pool_bytes = ~u64{0};
  u64 used_bytes = 0;
  Fallback fallback = kToDefault;
  Handle other = kNoAllocator;

  /// Null for a predefined one.
  static Allocator* of(Handle handle) {
    return handle > kMostPredefined ? reinterpret_cast<Allocator*>(handle) : nullptr;
  }

  bool reserve(u64 bytes) {
    const checking::Unseen unseen;
    for (;;) {
      const u64 used = atomic::load<gpu::kDevice>(used_bytes);
      if (bytes > pool_bytes - used)
        return false;
      if (atomic::replace<gpu::kDevice>(used_bytes, used, used + bytes))
        return true;
    }
  }
  void unreserve(u64 bytes) {
    const checking::Unseen unseen;
    atomic::add<gpu::kDevice>(used_bytes, -bytes);
  }
};

/// It lies in front of its block.
struct alignas(kHeapAlignment) BlockHeader {
  void* from_heap;
  u64 bytes;
  Handle allocator;

  static BlockHeader& of(void* block) { return static_cast<BlockHeader*>(block)[-1]; }
};

void* allocate_without_fallback(u64 alignment, u64 bytes, Handle handle) {
  Allocator* const allocator = Allocator::of(handle);
  u64 room = 0;
  if (__builtin_add_overflow(bytes, sizeof(BlockHeader) + alignment - kHeapAlignment, &room) ||
      (allocator != nullptr && !allocator->reserve(bytes)))
    return nullptr;
  char* const start = static_cast<char*>(malloc(room));
  if (start == nullptr) {
    if (allocator != nullptr)
      allocator->unreserve(bytes);
    return nullptr;
  }
  char* const block = __builtin_align_up(start + sizeof(BlockHeader), alignment);
  BlockHeader::of(block) = {start, bytes, handle};
  return block;
}

[[gnu::noinline]] void* allocate(u64 alignment, u64 bytes, Handle handle) {
  if (bytes == 0)
    return nullptr;
  if (handle == kNoAllocator)
    handle = settings().allocator;
  for (alignment = max(alignment, kHeapAlignment);;) {
    const Allocator* const allocator = Allocator::of(handle);
    if (allocator != nullptr)
      alignment = max(alignment, allocator->alignment);
    void* const block = allocate_without_fallback(alignment, bytes, handle);
    if (block != nullptr || allocator == nullptr || allocator->fallback == Allocator::kToNull)
      return block;
    if (allocator->fallback == Allocator::kToAbort)
      fail("an allocator whose fallback is omp_atv_abort_fb has run out of memory");
    handle = allocator->fallback == Allocator::kToOther ? allocator->other : kDefaultAllocator;
  }
}

}  // namespace

TENURE_ENTRY Handle omp_init_allocator(u64 /*space*/, i32 count, const Trait* traits) {
  Allocator wanted;
  for (const Trait* trait = traits; trait != traits + count; ++trait) {
    if (trait->value == Trait::kDefaultValue)
      continue;
    switch (trait->key) {
      case Trait::kAlignment: wanted.alignment = trait->value; break;
      case Trait::kPoolSize: wanted.pool_bytes = trait->value; break;
      case Trait::kFallback: wanted.fallback = Allocator::Fallback{trait->value}; break;
      case Trait::kFallbackData: wanted.other = trait->value; break;
    }
  }
  if (__builtin_popcountl(wanted.alignment) != 1)
    return kNoAllocator;
  auto* const allocator = static_cast<Allocator*>(allocate_or_fail(sizeof(Allocator)));
  *allocator = wanted;
  return reinterpret_cast<Handle>(allocator);
}

TENURE_ENTRY void omp_destroy_allocator(Handle handle) { free(Allocator::of(handle)); }

TENURE_ENTRY Handle omp_get_default_allocator() { return settings().allocator; }
TENURE_ENTRY void omp_set_default_allocator(Handle handle) {
  thread_record().settings.allocator = handle;
}

TENURE_ENTRY void* omp_aligned_alloc(u64 alignment, u64 bytes, Handle handle) {
  return allocate(alignment, bytes, handle);
}
TENURE_ENTRY void* omp_alloc(u64 bytes, Handle handle) { return allocate(1, bytes, handle); }

TENURE_ENTRY void* omp_aligned_calloc(u64 alignment, u64 count, u64 each, Handle handle) {
  u64 bytes = 0;
  if (__builtin_mul_overflow(count, each, &bytes))
    return nullptr;
  void* const block = allocate(alignment, bytes, handle);
  if (block != nullptr)
    __builtin_memset(block, 0, bytes);
  return block;
}
TENURE_ENTRY void* omp_calloc(u64 count, u64 each, Handle handle) {
  return omp_aligned_calloc(1, count, each, handle);
}

TENURE_ENTRY void omp_free(void* block, Handle) {
  if (block == nullptr)
    return;
  const BlockHeader& header = BlockHeader::of(block);
  if (Allocator* const allocator = Allocator::of(header.allocator))
    allocator->unreserve(header.bytes);
  free(header.from_heap);
}

TENURE_ENTRY void* omp_realloc(void* old, u64 bytes, Handle handle, Handle old_handle) {
  if (old == nullptr)
    return allocate(1, bytes, handle);
  const BlockHeader& header = BlockHeader::of(old);
  void* const block = allocate(1, bytes, handle != kNoAllocator ? handle : header.allocator);
  if (block != nullptr)
    __builtin_memcpy(block, old, min(bytes, header.bytes));
  if (block != nullptr || bytes == 0)
    omp_free(old, old_handle);
  return block;
}

// For the allocate directive and clause, and for uses_allocators. Compiled code tests for no null.
TENURE_ENTRY void* __kmpc_aligned_alloc(i32, u64 alignment, u64 bytes, Handle handle) {
  void* const block = allocate(alignment, bytes, handle);
  if (block == nullptr && bytes != 0)
    fail(
        "there is no memory for an allocated variable: see its allocator, or raise "
        "LIBOMPTARGET_HEAP_SIZE");
  return block;
}
TENURE_ENTRY void* __kmpc_alloc(i32 thread, u64 bytes, Handle handle) {
  return __kmpc_aligned_alloc(thread, 1, bytes, handle);
}
TENURE_ENTRY void __kmpc_free(i32, void* block, Handle handle) { omp_free(block, handle); }
TENURE_ENTRY Handle __kmpc_init_allocator(i32, u64 space, i32 count, const Trait* traits) {
  return omp_init_allocator(space, count, traits);
}
TENURE_ENTRY void __kmpc_destroy_allocator(i32, Handle handle) { omp_destroy_allocator(handle); }
