/* Offloading at awkward moments:  lifecycle CASE
 * Exit 0: correct, 1: wrong result, 2: usage, 3: a region ran on the host. */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void fail(int status, const char* why) {
  fprintf(stderr, "lifecycle: %s\n", why);
  _exit(status);
}

static void region(void) {
  int x = 41, fell_back = 0;
#pragma omp target map(tofrom : x) map(to : fell_back)
  {
    x++, fell_back = 1;
  }
  if (x != 42)
    fail(1, "wrong result");
  if (fell_back)
    fail(3, "ran on the host");
}

static void teams_region(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum)
  for (int i = 0; i < 1000; i++)
    sum += i;
  if (sum != 499500)
    fail(1, "wrong sum");
}

static void nowait_region(void) {
  int x = 1;
#pragma omp target nowait map(tofrom : x)
  x++;
#pragma omp taskwait
  if (x != 2)
    fail(1, "wrong nowait result");
}

/* Leave 64 regions queued or running, with no taskwait. */
static void start_slow_regions(void) {
  static long out[64];
  region();
  for (int k = 0; k < 64; k++) {
    long* p = &out[k];
#pragma omp target nowait map(tofrom : p[ : 1])
    for (volatile long i = 0; i < 2000000; i++)
      *p += i;
  }
  usleep(2000);
}

static int offload_in_destructor;
__attribute__((destructor)) static void destructor(void) {
  if (offload_in_destructor)
    region();
}

/* Run work, fork, run it again in the child and then in the parent. */
static void around_fork(void (*work)(void)) {
  work();
  pid_t child = fork();
  if (child < 0)
    fail(2, "fork failed");
  if (!child) {
    alarm(3);
    work();
    exit(0);
  }
  int status;
  waitpid(child, &status, 0);
  work();
  if (WIFSIGNALED(status))
    fail(1, WTERMSIG(status) == SIGALRM ? "child hung" : strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status))
    fail(1, "child failed");
}

/* A 64 TiB allocation must return NULL and leave the device usable. */
static void huge_alloc(size_t bytes) {
  region();
  if (omp_target_alloc(bytes, omp_get_default_device()))
    fail(1, "impossible allocation succeeded");
  region();
}

/* A map that cannot be allocated must stop the program with a diagnostic. */
static void huge_map(void) {
  char* p = malloc(1);
  size_t len = (size_t)1 << 46;
#pragma omp target enter data map(alloc : p[ : len])
  fail(1, "impossible map succeeded");
}

/* The first region runs with only `spare` free descriptors. */
static void few_fds(int spare) {
  int lowest_free = dup(2);
  close(lowest_free);
  struct rlimit r = {lowest_free + spare, lowest_free + spare};
  if (setrlimit(RLIMIT_NOFILE, &r))
    fail(2, "setrlimit failed");
  region();
}

int main(int argc, char** argv) {
  const char* c = argc == 2 ? argv[1] : "";
#define IS(name) (!strcmp(c, name))
  if (IS("exit_nowait"))
    start_slow_regions(), exit(0);
  else if (IS("atexit_early")) /* registered before the first region */
    atexit(region), region();
  else if (IS("atexit_late"))
    region(), atexit(region);
  else if (IS("atexit_only"))
    atexit(region);
  else if (IS("destructor"))
    offload_in_destructor = 1, region();
  else if (IS("fork"))
    around_fork(region);
  else if (IS("fork_teams"))
    around_fork(teams_region);
  else if (IS("fork_nowait"))
    around_fork(nowait_region);
  else if (IS("huge_alloc"))
    huge_alloc((size_t)1 << 46);
  else if (IS("max_alloc"))
    huge_alloc((size_t)-1);
  else if (IS("huge_map"))
    huge_map();
  else if (IS("fds0") || IS("fds1") || IS("fds2"))
    few_fds(c[3] - '0');
  else
    fail(2, "unknown case");
  return 0;
}
