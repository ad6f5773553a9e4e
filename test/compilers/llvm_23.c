// What LLVM 23 adds to the interface, written by hand so that it is tested without that compiler:
// the entry of a vtable, with the lookup that a virtual call makes, and two more exports.
// REQUIRES: host && clang-22
// RUN: %compile -D_GNU_SOURCE && %run %t

#include <dlfcn.h>
#include <omp.h>
#include <stddef.h>
#include <stdint.h>

#include "expect.h"

#pragma omp begin declare target
/// Weak, since only the image has it.
__attribute__((weak)) const void* __llvm_omp_indirect_call_lookup(const void* pointer);
#pragma omp end declare target

static const long on_host[2] = {0};

#pragma omp begin declare target device_type(nohost)
static const long on_device[2] = {1, 2};
__attribute__((used, visibility("protected"))) const long* const vtable_address = on_device;
#pragma omp end declare target

__attribute__((used, section("llvm_offload_entries"), aligned(8))) static const struct {
  uint64_t zero;
  uint16_t version, language;
  uint32_t flags;
  const void* address;
  const char* name;
  uint64_t size, data, auxiliary;
} entry = {0, 1, 1, 0x20, on_host, "vtable_address", sizeof on_host};

int main(void) {
  uintptr_t second_slot = (uintptr_t)&on_host[1];
  long found = 0;
  int keeps_others = 0;
#pragma omp target map(from : found, keeps_others)
  {
    found = *(const long*)__llvm_omp_indirect_call_lookup((const void*)second_slot);
    keeps_others = __llvm_omp_indirect_call_lookup(&found) == &found;
  }
  EXPECT(found == 2 && keeps_others);

  size_t (*const limit)(int, int) = dlsym(RTLD_DEFAULT, "omp_get_gprivate_limit");
  EXPECT(limit && limit(omp_get_initial_device(), 0) == 0 && limit(0, 1) == 0);
  void (*const offer)(void*) = dlsym(RTLD_DEFAULT, "__tgt_register_rpc_callback");
  EXPECT(offer);
  offer(main);
}
