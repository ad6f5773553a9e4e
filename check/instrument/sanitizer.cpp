// The functions that AddressSanitizer's pass calls, in the form that it has for kernels of
// operating systems. That form leaves all policy to us.

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "check/instrument/program.h"

namespace tenure::check::instrument {

constinit const Hooks* hooks = nullptr;

bool is_watched(const void* start, size_t bytes) {
  const auto begin = reinterpret_cast<uintptr_t>(start);
  constexpr uintptr_t kEnd = kFlagsBytes * kBytesPerFlag;
  if (hooks == nullptr || bytes == 0 || begin >= kEnd || bytes > kEnd - begin)
    return false;
  const uint8_t* flag = flag_of(begin);
  const uint8_t* const end = flag_of(begin + bytes - 1) + 1;
  // The last bytes of a variable have a positive flag, which only says how many they are.
  uint64_t all = 0;
  for (uint64_t word = 0; end - flag >= 8; flag += sizeof word, all |= word)
    __builtin_memcpy(&word, flag, sizeof word);
  for (; flag != end; ++flag)
    all |= *flag;
  return (all & 0x8080'8080'8080'8080) != 0;
}

namespace {

void reserve_flags() {
  void* const flags = flag_of(0);
  if (mmap(flags, kFlagsBytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == flags) {
    madvise(flags, kFlagsBytes, MADV_DONTDUMP);
    madvise(flags, kFlagsBytes, MADV_NOHUGEPAGE);
  } else if (errno != EEXIST) {  // Another library of the program may have come first.
    std::fprintf(stderr,
                 "tenure: error: a checking build needs 16 TiB of addresses, though little memory: "
                 "%s\n  try: ulimit -v unlimited\n",
                 std::strerror(errno));
    _exit(EXIT_FAILURE);
  }
}

/// The pass gives no two variables the same place, so frames are larger than in a plain build.
void widen_stack() {
  // Linux leaves at least 128 MiB free below the first thread's stack.
  constexpr rlim_t kRoom = rlim_t{120} << 20;
  if (rlimit limit; getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < kRoom) {
    limit.rlim_cur = limit.rlim_max < kRoom ? limit.rlim_max : kRoom;
    setrlimit(RLIMIT_STACK, &limit);
  }
}

void report(uintptr_t address, size_t bytes, Use use, uintptr_t code) {
  if (hooks != nullptr)
    hooks->access(address, bytes, use, code);
  else  // An exception or a longjmp has left the flags of a stack frame behind.
    *flag_of(address) = 0;
}

/// For an access that is unaligned or of an odd size, clang calls with its first byte and again
/// with its last, if each is flagged. The checker flags a margin, so the last alone means nothing.
void report_ends(uintptr_t address, size_t bytes, Use use, uintptr_t code) {
  static constinit thread_local uintptr_t last_byte = 0;
  if (address == last_byte) {
    last_byte = 0;
    return report(address + 1 - bytes, bytes, use, code);
  }
  last_byte = address + bytes - 1;
  report(address, bytes, use, code);
}

/// In a very long function the pass does not look at the flags by itself.
void look_and_report(uintptr_t address, size_t bytes, Use use, uintptr_t code) {
  note_use(reinterpret_cast<const void*>(address), bytes, use, code);
}

struct Global {
  uintptr_t address;
  size_t bytes;
  size_t bytes_with_padding;
  const char* name;
  uintptr_t unused[4];
};

}  // namespace

extern "C" {

// The linker defines these if there is a kLostScalarsSection.
[[gnu::weak, gnu::visibility("hidden")]] extern const LostScalar __start_tenure_lost_scalars[];
[[gnu::weak, gnu::visibility("hidden")]] extern const LostScalar __stop_tenure_lost_scalars[];

/// It must come before all other constructors, the pass's own included.
void tenure_start_host_code() {
  const int error = errno;
  reserve_flags();
  widen_stack();
  if (const auto attach = reinterpret_cast<const Hooks* (*)()>(dlsym(RTLD_DEFAULT, kAttach)))
    hooks = attach();
  else
    dlerror();
  if (hooks != nullptr)
    for (const LostScalar& scalar :
         std::span(+__start_tenure_lost_scalars, +__stop_tenure_lost_scalars))
      hooks->add_lost_scalar(scalar);
  errno = error;
}
[[gnu::used, gnu::section(".init_array.0")]] static auto* const kStart = tenure_start_host_code;

#define TENURE_ACCESS(verb, use, bytes)                           \
  void __asan_report_##verb##bytes##_noabort(uintptr_t address) { \
    report(address, bytes, use, TENURE_CALLER);                   \
  }                                                               \
  void __asan_##verb##bytes##_noabort(uintptr_t address) {        \
    look_and_report(address, bytes, use, TENURE_CALLER);          \
  }
#define TENURE_ACCESSES(verb, use)                                         \
  TENURE_ACCESS(verb, use, 1)                                              \
  TENURE_ACCESS(verb, use, 2)                                              \
  TENURE_ACCESS(verb, use, 4)                                              \
  TENURE_ACCESS(verb, use, 8)                                              \
  TENURE_ACCESS(verb, use, 16)                                             \
  void __asan_report_##verb##_n_noabort(uintptr_t address, size_t bytes) { \
    report_ends(address, bytes, use, TENURE_CALLER);                       \
  }                                                                        \
  void __asan_##verb##N_noabort(uintptr_t address, size_t bytes) {         \
    look_and_report(address, bytes, use, TENURE_CALLER);                   \
  }
TENURE_ACCESSES(load, Use::kRead)
TENURE_ACCESSES(store, Use::kWrite)

#define TENURE_SET_FLAGS(value)                               \
  void __asan_set_shadow_##value(void* flags, size_t count) { \
    __real_memset(flags, 0x##value, count);                   \
  }
TENURE_SET_FLAGS(00)
TENURE_SET_FLAGS(f1)
TENURE_SET_FLAGS(f2)
TENURE_SET_FLAGS(f3)
TENURE_SET_FLAGS(f5)
TENURE_SET_FLAGS(f8)

void __asan_register_globals(const Global* globals, size_t count) {
  for (const Global& global : std::span(globals, hooks != nullptr ? count : 0))
    hooks->add_variable(global.address, global.bytes, global.name);
}

void __asan_unregister_globals(const Global* globals, size_t count) {
  for (const Global& global : std::span(globals, hooks != nullptr ? count : 0))
    hooks->remove_variables(global.address, global.address + global.bytes);
}

void __asan_alloca_poison(uintptr_t address, size_t bytes) {
  if (hooks != nullptr)
    hooks->add_variable(address, bytes, nullptr);
}

void __asan_allocas_unpoison(uintptr_t begin, uintptr_t end) {
  if (hooks != nullptr && begin != 0 && begin < end)
    hooks->remove_variables(begin, end);
}

// These serve the search for the host's own overruns, which is not ours. Libraries call the last
// two when they see that the pass is on.
void __asan_handle_no_return() {}
void __asan_poison_stack_memory(uintptr_t, size_t) {}
void __asan_unpoison_stack_memory(uintptr_t, size_t) {}
void __asan_before_dynamic_init(const char*) {}
void __asan_after_dynamic_init() {}
void __asan_poison_memory_region(const volatile void*, size_t) {}
void __asan_unpoison_memory_region(const volatile void*, size_t) {}
}

}  // namespace tenure::check::instrument
