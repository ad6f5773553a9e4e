#pragma once

// GCC's runtime for OpenMP and OpenACC, as compiled code calls it.

#include <dlfcn.h>

#include <cstdint>
#include <span>
#include <vector>

#include "common/base/host_range.h"

namespace tenure::check::gomp {

/// It may have come with a library that was loaded for itself alone.
inline void* find_in_libgomp(const char* name) {
  void* const next = dlsym(RTLD_NEXT, name);
  return next != nullptr ? next : dlsym(dlopen("libgomp.so.1", RTLD_NOW | RTLD_NOLOAD), name);
}

/// The function of that name that the program would have called.
#define TENURE_GOMP(name)                                                                       \
  [] {                                                                                          \
    static auto* const kFunction = reinterpret_cast<decltype(&(name))>(find_in_libgomp(#name)); \
    return kFunction;                                                                           \
  }()

/// The low byte of an item's kind. The high byte is its alignment.
enum Kind : uint16_t {
  kAlloc = 0,
  kTo = 1,
  kFrom = 2,
  kPointer = 4,
  kDescriptor = 5,
  kPresent = 6,
  kDelete = 7,
  kValue = 13,
  kUseDevicePointer = 14,
  kAlways = 0x10,
  kRelease = 0x17,
  kStructure = 0x1c,
  kImplicit = 0x60,
  kForce = 0x80,
};

inline constexpr int kOpenmpsDefaultDevice = -1;
inline constexpr int kOpenmpsHost = -2;
inline constexpr unsigned kNowait = 1;
inline constexpr unsigned kIsExit = 2;
inline constexpr unsigned kTaskHasDependences = 8;

/// OpenACC's flags are passed negated, and the lowest asks for the host.
inline constexpr int kOpenaccsDefaultFlags = -1;
inline constexpr int kAllOrDefaultQueue = -1;
inline constexpr int kNoQueue = -2;

struct Item {
  /// Whether it is an array or a variable to be mapped, and not a pointer to set or the like.
  bool is_data() const {
    const unsigned how = kind & ~unsigned{kTo | kFrom};
    return !range.empty() && (how == 0 || how == kImplicit || how == kForce || is_always());
  }
  bool is_always() const { return kind > kAlways && kind <= (kAlways | kTo | kFrom); }
  bool copies(Kind way) const { return is_data() && (kind & way) != 0; }

  Range range;
  uint8_t kind;
};

/// A construct's three lists.
struct Items {
  Item operator[](size_t index) const {
    return {Range::of(addresses[index], sizes[index]), static_cast<uint8_t>(kinds[index])};
  }

  size_t count;
  void** addresses;
  size_t* sizes;
  uint16_t* kinds;
};

struct Dependence {
  /// Null stands for all memory.
  const void* address;
  bool writes;
};

#pragma GCC visibility push(default)
extern "C" {

#define TENURE_GOMP_ITEMS size_t count, void **addresses, size_t *sizes, uint16_t *kinds

void GOMP_offload_register_ver(unsigned version, const void* host_table, int type,
                               const void* image);

void GOMP_target_ext(int device, void (*function)(void*), TENURE_GOMP_ITEMS, unsigned flags,
                     void** dependences, void** launch);
void GOMP_target_data_ext(int device, TENURE_GOMP_ITEMS);
void GOMP_target_end_data();
void GOMP_target_update_ext(int device, TENURE_GOMP_ITEMS, unsigned flags, void** dependences);
void GOMP_target_enter_exit_data(int device, TENURE_GOMP_ITEMS, unsigned flags, void** dependences);
void GOMP_task(void (*function)(void*), void* data, void (*copy)(void*, void*), long bytes,
               long alignment, bool is_deferred, unsigned flags, void** dependences, int priority,
               void* event);
void GOMP_taskwait_depend(void** dependences);
int omp_get_default_device();
int omp_get_num_devices();
int omp_target_is_present(const void* address, int device);

// The further arguments of these are the queues to wait for.
void GOACC_parallel_keyed(int flags, void (*function)(void*), TENURE_GOMP_ITEMS, ...);
void GOACC_data_start(int flags, TENURE_GOMP_ITEMS);
void GOACC_data_end();
void GOACC_update(int flags, TENURE_GOMP_ITEMS, int queue, int waits, ...);
void GOACC_enter_data(int flags, TENURE_GOMP_ITEMS, int queue, int waits, ...);
void GOACC_exit_data(int flags, TENURE_GOMP_ITEMS, int queue, int waits, ...);
void GOACC_wait(int queue, int waits, ...);
void acc_wait(int queue);
void acc_wait_all();
void acc_wait_async(int awaited, int queue);
void acc_wait_all_async(int queue);
int acc_async_test(int queue);
int acc_async_test_all();
void* acc_deviceptr(void* address);

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tenure::check::gomp
