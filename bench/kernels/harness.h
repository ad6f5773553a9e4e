/* What the OpenMP kernels and their OpenCL twins share: the inputs, the timing and the output.
 *
 *   PROGRAM KERNEL SIZE REPEATS
 *
 * Each kernel reads `a` and `b` and writes `c`, which have `count` elements and are on the device
 * before the clock starts. The checksum is exact, so it is the same wherever the kernel runs. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum Kernel { kMatmul, kStencil, kReduction, kSearch, kDivision, kCollatz, kBytes, kKernelCount };
static const char* const kNames[] = {"matmul",   "stencil", "reduction", "search",
                                     "division", "collatz", "bytes"};

struct Work {
  enum Kernel kernel;
  int size, count, repeats;
  float *a, *b, *c;
};

static inline struct Work prepare(int argc, char** argv) {
  struct Work work = {kMatmul, argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0};
  while (work.size > 0 && work.kernel < kKernelCount && strcmp(argv[1], kNames[work.kernel]) != 0)
    work.kernel++;
  if (work.size <= 0 || work.kernel == kKernelCount) {
    fprintf(stderr, "usage: %s KERNEL SIZE REPEATS\n", argv[0]);
    exit(2);
  }
  work.repeats = (int)strtol(argv[3], NULL, 10);
  work.count = work.kernel <= kStencil ? work.size * work.size : work.size;
  work.a = calloc(work.count, sizeof(float));
  work.b = calloc(work.count, sizeof(float));
  work.c = calloc(work.count, sizeof(float));
  /* For the search, `a` is a sorted table and `b` has the keys. */
  const unsigned range = work.kernel == kSearch ? work.count : 7;
  for (unsigned i = 0, random = 1; i < (unsigned)work.count; i++) {
    random = random * 1664525 + 1013904223;
    work.a[i] = (float)(i % range);
    work.b[i] = (float)((random >> 8) % range);
  }
  return work;
}

static inline double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Prints the best of the repeats. `run` returns when its kernel has ended. */
static inline void time_kernel(const struct Work* work, void (*run)(const struct Work*)) {
  double best_wall = 1e30, best_cpu = 1e30;
  for (int i = 0; i < work->repeats; i++) {
    double wall = -now(CLOCK_MONOTONIC), cpu = -now(CLOCK_PROCESS_CPUTIME_ID);
    run(work);
    wall += now(CLOCK_MONOTONIC), cpu += now(CLOCK_PROCESS_CPUTIME_ID);
    best_wall = wall < best_wall ? wall : best_wall;
    best_cpu = cpu < best_cpu ? cpu : best_cpu;
  }
  printf("wall_ns %.0f cpu_ns %.0f ", best_wall, best_cpu);
}

static inline void report(const struct Work* work) {
  long long checksum = 0;
  for (int i = 0; i < work->count; i++)
    checksum += (long long)work->c[i];
  static const int arrays_touched[] = {3, 2, 2, 3, 3, 1, 2};
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("checksum %lld touched_bytes %zu peak_bytes %ld\n", checksum,
         arrays_touched[work->kernel] * sizeof(float) * work->count, usage.ru_maxrss * 1024);
}
