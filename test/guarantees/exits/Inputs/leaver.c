/* The offloading half of the exit matrix. It is built into an executable and into a library. */
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "expect.h"

enum { kStatus = 7, kWorkers = 4 };

static void region(void) {
  int value = 41, fell_back = 0;
#pragma omp target map(tofrom : value) map(to : fell_back)
  ++value, fell_back = 1;
  EXPECT(value == 42 && !fell_back);
}

static void late_region(void) {
  region();
  puts("late region");
}

static void* leave(void* unused) {
  region();
  exit(kStatus);
}

static pthread_t workers[kWorkers];
static atomic_int worker_ids[kWorkers], regions_done, must_stop;

static void* work(void* id) {
  *(atomic_int*)id = (int)syscall(SYS_gettid);
  for (; !must_stop; ++regions_done)
    region();
  return NULL;
}

static void start_workers(void) {
  for (int i = 0; i < kWorkers; ++i)
    EXPECT_EQ(pthread_create(&workers[i], NULL, work, &worker_ids[i]), 0);
  for (int i = 0; i < kWorkers; ++i)
    while (worker_ids[i] == 0)
      usleep(1000);
  while (regions_done < 4 * kWorkers)
    usleep(1000);
}

static void join_workers(void) {
  /* They must still be making progress. */
  for (const int before = regions_done; regions_done < before + 2 * kWorkers;)
    usleep(1000);
  must_stop = 1;
  for (int i = 0; i < kWorkers; ++i)
    EXPECT_EQ(pthread_join(workers[i], NULL), 0);
  late_region();
}

static int is_asleep(int id) {
  char path[64], line[256] = "";
  snprintf(path, sizeof path, "/proc/self/task/%d/stat", id);
  FILE* file = fopen(path, "r");
  EXPECT(file && fgets(line, sizeof line, file));
  fclose(file);
  return strstr(line, ") S ") != NULL;
}

/* A slow exit, in which a worker whose region failed would abort. It ends when all have come to
 * rest, or plainly carry on: in a linked library this runs before they are held. */
__attribute__((destructor)) static void linger(void) {
  if (regions_done == 0 || must_stop)
    return;
  const int most_regions = regions_done + 10 * kWorkers;
  for (int quiet_passes = 0; quiet_passes < 3 && regions_done < most_regions; ++quiet_passes) {
    const int before = regions_done;
    usleep(5000);
    for (int i = 0; i < kWorkers; ++i)
      if (!is_asleep(worker_ids[i]) || regions_done != before)
        quiet_passes = -1;
  }
}

static void fork_and_wait(void) {
  const pid_t child = fork();
  if (child == 0) {
    /* libomp 16 hangs at the exit of a child that has not used it, with any plugin. */
    exit(omp_get_max_threads() > 0 ? 5 : 1);
  }
  int status = 0;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == 5);
}

/* Offloads, and returns the status for main unless `way` ends the process first. */
int offload_and_leave(const char* way) {
  pthread_t thread;
  region();
  if (strcmp(way, "handler") == 0) {
    atexit(late_region);
  } else if (strcmp(way, "thread") == 0) {
    EXPECT_EQ(pthread_create(&thread, NULL, leave, NULL), 0);
    pthread_join(thread, NULL);
  } else if (strcmp(way, "fork") == 0) {
    fork_and_wait();
    late_region();
  } else if (strcmp(way, "joined") == 0) {
    start_workers();
    atexit(join_workers);
  } else if (strcmp(way, "busy") == 0) {
    start_workers();
  } else {
    EXPECT(strcmp(way, "return") == 0);
  }
  return kStatus;
}

#ifdef EXECUTABLE
int main(int argc, char** argv) { return offload_and_leave(argv[1]); }
#endif
