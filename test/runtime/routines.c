// The omp_target_* routines, interop and indirect functions.
// REQUIRES: clang-18-or-later
// RUN: %compile -fopenmp-version=51 && %run %t 2>&1 | FileCheck %s

#include <omp.h>
#include <string.h>

#include "expect.h"

static int device, host;

static void copies(void) {
  int from[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};
  int to[2][2] = {{0}};
  const int other = omp_get_num_devices() - 1;
  int* first = omp_target_alloc(sizeof from, device);
  int* second = omp_target_alloc(sizeof from, other);
  EXPECT(omp_target_memcpy(first, from, sizeof from, 0, 0, device, host) == 0);
  EXPECT(omp_target_memset(first + 10, 0, sizeof(int), device) == first + 10);
  EXPECT(omp_target_memcpy(second, first, sizeof from, 0, 0, other, device) == 0);

  const size_t volume[] = {2, 2}, corner[] = {0, 0}, middle[] = {1, 1}, whole[] = {3, 4};
  EXPECT(omp_target_memcpy_rect(to, second, sizeof(int), 2, volume, corner, middle, volume, whole,
                                host, other) == 0);
  EXPECT(to[0][0] == 5 && to[0][1] == 6 && to[1][0] == 9 && to[1][1] == 0);

  // CHECK: omp_target_memcpy_rect failed: 2 elements from offset 1 do not fit dimension 1
  EXPECT(omp_target_memcpy_rect(to, second, sizeof(int), 2, volume, middle, middle, volume, whole,
                                host, other) != 0);
  // CHECK: omp_target_memcpy failed: there is no device 99
  EXPECT(omp_target_memcpy(to, first, sizeof to, 0, 0, host, 99) != 0);
  EXPECT(omp_target_alloc(0, device) == NULL && omp_target_alloc((size_t)-1, device) == NULL);
  omp_target_free(first, device);
  omp_target_free(second, other);
}

static void deferred_copies(void) {
  int from = 0, to = 0;
  int* memory = omp_target_alloc(sizeof(int), device);
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : from)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(inout : from) shared(from)
    from = 42;
    omp_target_memcpy_async(memory, &from, sizeof from, 0, 0, device, host, 1, &order);
    omp_target_memcpy_async(&to, memory, sizeof to, 0, 0, host, device, 1, &order);
#pragma omp taskwait
  }
#pragma omp depobj(order) destroy
  EXPECT(to == 42);
  omp_target_free(memory, device);
}

static void associations(void) {
  int a[2] = {1, 2};
  int* memory = omp_target_alloc(4 * sizeof(int), device);
  EXPECT(omp_target_associate_ptr(a, memory, sizeof a, sizeof a, device) == 0);
  EXPECT(omp_target_associate_ptr(a, memory, sizeof a, sizeof a, device) == 0);
  // CHECK: omp_target_associate_ptr failed: {{.*}} overlaps
  EXPECT(omp_target_associate_ptr(a, memory, sizeof a, 0, device) != 0);
  EXPECT(omp_get_mapped_ptr(&a[1], device) == memory + 3);
#pragma omp target map(tofrom : a)
  a[1] = 20;
  EXPECT(a[1] == 2);
#pragma omp target update from(a[1])
  EXPECT(a[1] == 20 && omp_target_disassociate_ptr(a, device) == 0);
  EXPECT(omp_get_mapped_ptr(a, device) == NULL && omp_get_mapped_ptr(a, host) == a);
  omp_target_free(memory, device);
}

static void allocators(void) {
  int* shared = omp_alloc(sizeof(int), llvm_omp_target_shared_mem_alloc);
  *shared = 1;
#pragma omp target is_device_ptr(shared)
  ++*shared;
  EXPECT(*shared == 2);
  omp_free(shared, llvm_omp_target_shared_mem_alloc);
}

static void interop(void) {
  omp_interop_t object = omp_interop_none;
  int code = omp_irc_other;
#pragma omp interop init(targetsync : object) device(device)
  EXPECT(omp_get_interop_int(object, omp_ipr_device_num, &code) == device);
  EXPECT(code == omp_irc_success);
  EXPECT(omp_get_interop_str(object, omp_ipr_vendor_name, NULL) != NULL);
  EXPECT(omp_get_interop_ptr(object, omp_ipr_vendor, &code) == NULL && code == omp_irc_type_int);
  EXPECT(strcmp(omp_get_interop_name(object, omp_ipr_targetsync), "targetsync") == 0);
  void* stream = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
#pragma omp interop use(object)
  EXPECT(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL) == stream);
#pragma omp interop destroy(object)
  EXPECT(object == omp_interop_none);
}

// LLVM has it from 22.
#pragma weak omp_target_is_accessible

static void reach(void) {
  int on_stack = 0;
  int* pinned = omp_alloc(2 * sizeof(int), llvm_omp_target_host_mem_alloc);
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(target : object)
  const int is_gpu = omp_get_interop_int(object, omp_ipr_fr_id, NULL) != 0;
#pragma omp interop destroy(object)
  EXPECT(omp_target_is_accessible(&on_stack, sizeof on_stack, device) == !is_gpu);
  EXPECT(omp_target_is_accessible(pinned, 2 * sizeof(int), device));
  EXPECT(!omp_target_is_accessible(pinned, 3 * sizeof(int), device));
  EXPECT(!omp_target_is_accessible((void*)4096, 1, device));
  omp_free(pinned, llvm_omp_target_host_mem_alloc);
}

/// No compiler here calls these yet, so they are declared as LLVM 22's runtime has them.
struct InteropContext {
  unsigned version, is_implicit;
  int thread;
};
omp_interop_t __tgt_interop_get(void*, int, long, int, void*, struct InteropContext*, void*)
    __attribute__((weak));
int __tgt_interop_use60(void*, omp_interop_t, struct InteropContext*, void*) __attribute__((weak));
int __tgt_interop_release(void*, omp_interop_t, struct InteropContext*, void*)
    __attribute__((weak));
int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void*), void*)
    __attribute__((weak));

static void count_call(omp_interop_t object, void* calls) {
  *(int*)calls += object != omp_interop_none;
}

static void interop_of_6_0(void) {
  enum { kTargetSync = 1 };
  struct InteropContext explicit = {0}, implicit = {.is_implicit = 1};
  int calls = 0;
  omp_interop_t object = __tgt_interop_get(NULL, kTargetSync, device, 0, NULL, &explicit, NULL);
  EXPECT(omp_get_interop_ptr(object, omp_ipr_targetsync, NULL) != NULL);
  EXPECT(ompx_interop_add_completion_callback(object, count_call, &calls) == 0 && calls == 0);
  EXPECT(__tgt_interop_use60(NULL, object, &explicit, NULL) == 0 && calls == 1);
  EXPECT(__tgt_interop_release(NULL, object, &explicit, NULL) == 0 && calls == 1);

  object = __tgt_interop_get(NULL, kTargetSync, -1, 0, NULL, &implicit, NULL);
  EXPECT(object != omp_interop_none);
  EXPECT(object == __tgt_interop_get(NULL, kTargetSync, -1, 0, NULL, &implicit, NULL));
}

int is_on_device(void) { return !omp_is_initial_device(); }
#pragma omp declare target to(is_on_device) indirect

static void indirect(void) {
  int (*volatile function)(void) = is_on_device;
  int (*pointer)(void) = function;
  int answer = 0;
#pragma omp target map(from : answer)
  answer = pointer();
  EXPECT(answer == 1 && pointer() == 0);
}

int main(void) {
  device = omp_get_default_device();
  host = omp_get_initial_device();
  EXPECT(host == omp_get_num_devices() && host > 0);
  copies();
  deferred_copies();
  associations();
  allocators();
  interop();
  interop_of_6_0();
  reach();
  indirect();
}
