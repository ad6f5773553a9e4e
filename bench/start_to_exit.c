/* start_to_exit RUNS PROGRAM: the median wall time and the peak memory of running PROGRAM.
 * It is a small process because a child's peak memory starts from its parent's. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char** environ;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
  static double times[1000];
  const long runs = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
  if (runs < 1 || runs > 1000)
    return 2;
  struct rusage usage;
  for (long run = 0; run < runs; ++run) {
    pid_t child = 0;
    int status = 0;
    const double start = now();
    if (posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
      return 1;
    times[run] = now() - start;
  }
  qsort(times, runs, sizeof *times, ascending);
  printf("start wall_ns %.0f peak_kib %ld\n", times[runs / 2], usage.ru_maxrss);
}
