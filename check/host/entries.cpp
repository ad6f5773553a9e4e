// What the library exports: the allocator's functions, which it stands in front of, the hooks for a
// checking build's code, and the entries of tools for libomp and Kokkos.

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "check/host/memory.h"
#include "check/tasks/task_tool.h"
#include "common/base/immortal.h"

namespace tenure::check {
namespace {

template <class Function>
Function* find_next(Function&, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// The one that the program would have had. dlsym allocates nothing when it succeeds.
struct Allocator {
  void* (*malloc)(size_t) = find_next(::malloc, "malloc");
  void* (*calloc)(size_t, size_t) = find_next(::calloc, "calloc");
  void* (*realloc)(void*, size_t) = find_next(::realloc, "realloc");
  void (*free)(void*) = find_next(::free, "free");
  void* (*memalign)(size_t, size_t) = find_next(::memalign, "memalign");
  void* (*aligned_alloc)(size_t, size_t) = find_next(::aligned_alloc, "aligned_alloc");
  int (*posix_memalign)(void**, size_t, size_t) = find_next(::posix_memalign, "posix_memalign");
};

const Allocator& next() { return immortal<Allocator>(); }
Blocks& blocks() { return immortal<Blocks>(); }

HostMemory& memory() {
  static Immortal<HostMemory> one(blocks());
  return *one;
}

/// The program must find errno as it left it.
struct KeptErrno {
  ~KeptErrno() { errno = value; }
  int value = errno;
};

Range range_at(uintptr_t address, size_t bytes) { return {address, address + bytes}; }

/// Tenure's own blocks are left out, which also keeps these functions from calling themselves.
bool is_programs_call(uintptr_t code) {
  // Each holds an address, and below that the answer.
  static constinit std::array<std::atomic<uintptr_t>, 1024> known{};
  std::atomic<uintptr_t>& slot = known[code % known.size()];
  uintptr_t answer = slot.load(std::memory_order_relaxed);
  if (answer >> 1 != code) {
    answer = code << 1 | uintptr_t{!is_our_code(code)};
    slot.store(answer, std::memory_order_relaxed);
  }
  return (answer & 1) != 0;
}

void* note_block(void* block, size_t bytes, const void* caller) {
  if (block != nullptr && is_programs_call(host_address(caller)))
    blocks().allocate(Range::of(block, bytes));
  return block;
}

std::optional<Block> forget_block(void* block) {
  const HostAddress address = host_address(block);
  return address < kHostAddressEnd ? blocks().release(address) : std::nullopt;
}

void release(const Block& block) {
  const KeptErrno kept;
  memory().release(block, {as_pointer(block.range.begin), next().free});
}

void on_access(uintptr_t address, size_t bytes, instrument::Use use, uintptr_t code) {
  const KeptErrno kept;
  if (address < kHostAddressEnd)
    memory().access(range_at(address, bytes), use, code);
}

void on_move(uintptr_t to, uintptr_t from, size_t bytes, uintptr_t code) {
  const KeptErrno kept;
  if (std::max(to, from) < kHostAddressEnd)
    memory().move(range_at(to, bytes), range_at(from, bytes), code);
}

void add_variable(uintptr_t address, size_t bytes, const char* name) {
  blocks().add({.range = range_at(address, bytes),
                .kind = name != nullptr ? Block::Kind::kGlobal : Block::Kind::kOfVariableLength,
                .name = name != nullptr ? name : ""});
}

void remove_variables(uintptr_t begin, uintptr_t end) {
  const KeptErrno kept;
  while (const std::optional<Block> block = blocks().take({begin, end}))
    if (block->is_watched)
      memory().release(*block, {nullptr, nullptr});
}

void add_lost_scalar(const instrument::LostScalar& scalar) { LostScalars::get().add(scalar); }

[[gnu::constructor]] void begin_watching_host() {
  host_observer = &memory();
  constexpr auto kEndFork = [] { blocks().end_fork(); };
  pthread_atfork([] { blocks().begin_fork(); }, kEndFork, kEndFork);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* malloc(size_t bytes) noexcept {
  return note_block(next().malloc(bytes), bytes, __builtin_return_address(0));
}

void* calloc(size_t count, size_t size) noexcept {
  return note_block(next().calloc(count, size), count * size, __builtin_return_address(0));
}

void* memalign(size_t alignment, size_t bytes) noexcept {
  return note_block(next().memalign(alignment, bytes), bytes, __builtin_return_address(0));
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return note_block(next().aligned_alloc(alignment, bytes), bytes, __builtin_return_address(0));
}

int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  const int error = next().posix_memalign(block, alignment, bytes);
  note_block(error == 0 ? *block : nullptr, bytes, __builtin_return_address(0));
  return error;
}

void free(void* pointer) noexcept {
  if (const std::optional<Block> watched = forget_block(pointer))
    release(*watched);
  else
    next().free(pointer);
}

void* realloc(void* pointer, size_t bytes) noexcept {
  std::optional<Block> watched = forget_block(pointer);
  // Such a block always moves, since a mapping may still hold the old one.
  void* const moved = watched ? next().malloc(bytes) : next().realloc(pointer, bytes);
  if (watched && moved == nullptr) {
    blocks().add(std::move(*watched));
  } else if (watched) {
    std::memcpy(moved, pointer, std::min(bytes, watched->range.size()));
    release(*watched);
  }
  return note_block(moved, bytes, __builtin_return_address(0));
}

const instrument::Hooks* tenure_attach_host_code_1() {
  static constexpr instrument::Hooks kHooks = {on_access,
                                               on_move,
                                               add_variable,
                                               remove_variables,
                                               add_lost_scalar,
                                               tasks::expect_target_task,
                                               tasks::await_target_task};
  memory().begin_seeing_accesses();
  return &kHooks;
}

ompt::StartToolResult* ompt_start_tool(unsigned version, const char* runtime) {
  return tasks::start_tool(version, runtime);
}

struct KokkosSpace {
  char name[64];
};
/// Kokkos calls this of the libraries in KOKKOS_TOOLS_LIBS.
void kokkosp_allocate_data(KokkosSpace, const char* label, const void* start, uint64_t bytes) {
  HostMemory::label_allocation(host_address(start), bytes, label);
}
}
#pragma GCC visibility pop

}  // namespace tenure::check
