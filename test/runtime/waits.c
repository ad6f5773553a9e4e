// Threads wait for exactly what they need. Kernels here run until the host lets them go, so a
// needless wait never ends.
// REQUIRES: gpu && clang-19-or-later
// RUN: %compile -fopenmp-version=51 -pthread && timeout 60 %run %t

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>

#include "expect.h"

enum { kRegions = 64 };

struct Gate {
  int has_arrived, is_open;
};
static volatile struct Gate* gate;
static int table[64] = {7};

static void close_gate(void) { gate->has_arrived = gate->is_open = 0; }

static void* run_until_opened(void* unused) {
  volatile struct Gate* mine = gate;
#pragma omp target map(tofrom : table) is_device_ptr(mine)
  for (mine->has_arrived = 1; !mine->is_open;)
    table[1] = 1;
  return unused;
}

static void a_shared_table_is_present_and_usable(void) {
  close_gate();
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, run_until_opened, NULL), 0);
  while (!gate->has_arrived)
    usleep(1000);

  EXPECT(omp_target_is_present(table, 0));
  int seen = 0;
#pragma omp target map(to : table) map(from : seen)
  seen = table[0];
  EXPECT_EQ(seen, 7);

  gate->is_open = 1;
  pthread_join(thread, NULL);
  EXPECT(table[1] == 1 && !omp_target_is_present(table, 0));
}

static void all_deferred_regions_are_in_flight(void) {
  static int results[kRegions];
  volatile struct Gate* mine = gate;
  close_gate();
  for (int k = 0; k < kRegions; ++k) {
#pragma omp target nowait map(from : results[k : 1]) is_device_ptr(mine) depend(out : results[k])
    {
      while (!mine->is_open) {
      }
      results[k] = k;
    }
#pragma omp target nowait map(results[k : 1]) depend(inout : results[k])
    results[k] *= 2;
  }
  for (int k = 0; k < kRegions; ++k)
    while (!omp_target_is_present(&results[k], 0))
      usleep(1000);

  gate->is_open = 1;
#pragma omp taskwait
  for (int k = 0; k < kRegions; ++k)
    EXPECT_EQ(results[k], 2 * k);
}

static int is_asleep(const char* status_file) {
  char text[256] = "";
  FILE* file = fopen(status_file, "r");
  EXPECT(file != NULL && fgets(text, sizeof text, file) != NULL);
  fclose(file);
  return strstr(text, ") S ") != NULL;
}

static void* open_once_main_sleeps(void* unused) {
  for (int times = 0; times < 20; usleep(100))
    times += gate->has_arrived && is_asleep("/proc/self/stat");
  gate->is_open = 1;
  return unused;
}

static void taskwait_sleeps(void) {
  volatile struct Gate* mine = gate;
  int value = 1;
  close_gate();
#pragma omp target nowait map(value) depend(inout : value) if (mine == NULL)
  value += 1;
#pragma omp target nowait map(value) depend(inout : value) is_device_ptr(mine)
  for (mine->has_arrived = 1, value *= 10; !mine->is_open;) {
  }
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, open_once_main_sleeps, NULL), 0);
#pragma omp taskwait
  pthread_join(thread, NULL);
  EXPECT_EQ(value, 20);
}

static void taskwait_runs_the_hosts_tasks(void) {
  volatile struct Gate* mine = gate;
  int value = 1;
  close_gate();
#pragma omp target nowait is_device_ptr(mine)
  while (!mine->is_open) {
  }
#pragma omp target nowait map(value) depend(out : value)
  value += 1;
#pragma omp task shared(value) depend(in : value)
  mine->is_open = value;
#pragma omp taskwait
  EXPECT_EQ(mine->is_open, 2);
}

static void interop_waits_for_another_librarys_work(void) {
  void* cuda = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (cuda == NULL)
    return;
  enum { kBytes = 32 << 20 };
  int (*set_context)(void*) = dlsym(cuda, "cuCtxSetCurrent");
  int (*fill)(void*, unsigned char, size_t, void*) = dlsym(cuda, "cuMemsetD8Async");
  int (*query)(void*) = dlsym(cuda, "cuStreamQuery");
  void* block = omp_target_alloc(kBytes, 0);

  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object)
  void* stream = omp_get_interop_ptr(object, omp_ipr_targetsync, NULL);
  set_context(omp_get_interop_ptr(object, omp_ipr_device_context, NULL));
  for (int i = 0; i < 4; ++i)
    EXPECT_EQ(fill(block, i, kBytes, stream), 0);
#pragma omp interop use(object)
  EXPECT_EQ(query(stream), 0);
#pragma omp interop destroy(object)
  set_context(NULL);
  omp_target_free(block, 0);
}

int main(void) {
  gate = omp_alloc(sizeof *gate, llvm_omp_target_host_mem_alloc);
  a_shared_table_is_present_and_usable();
  all_deferred_regions_are_in_flight();
  taskwait_sleeps();
  taskwait_runs_the_hosts_tasks();
  interop_waits_for_another_librarys_work();
  omp_free((void*)gate, llvm_omp_target_host_mem_alloc);
}
