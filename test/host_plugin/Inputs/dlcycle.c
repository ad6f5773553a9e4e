/* dlopen, call and dlclose an offloading library, and report what is left.
 *
 *   dlcycle LIBRARY CYCLES
 *
 * Built without OpenMP it is a plain host; built with offloading it also runs
 * a region of its own before the first cycle and after each one.
 * Exit 1: wrong result, 2: usage or dlopen failure, 4: descriptors or mappings
 * grew after the first cycle, 5: a reloaded library saw stale device globals. */
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct usage {
  long fds, maps, rss_kib, heap_kib, tmp_files;
};

static long count_entries(const char* path) {
  DIR* d = opendir(path);
  if (!d)
    return -1;
  long n = -2; /* . and .. */
  while (readdir(d))
    n++;
  closedir(d);
  return n;
}

static struct usage report(const char* when) {
  struct mallinfo2 m = mallinfo2();
  struct usage u = {.fds = count_entries("/proc/self/fd") - 1,
                    .heap_kib = (m.uordblks + m.hblkhd) / 1024,
                    .tmp_files = count_entries(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp")};
  FILE* f = fopen("/proc/self/maps", "r");
  if (f) {
    for (int c; (c = getc(f)) != EOF;)
      u.maps += c == '\n';
    fclose(f);
  }
  f = fopen("/proc/self/statm", "r");
  if (f) {
    char pages[32];
    if (fscanf(f, "%*s %31s", pages) == 1)
      u.rss_kib = strtol(pages, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024;
    fclose(f);
  }
  printf("%s fds=%ld maps=%ld rss_kib=%ld heap_kib=%ld tmp=%ld\n", when, u.fds, u.maps, u.rss_kib,
         u.heap_kib, u.tmp_files);
  fflush(stdout);
  return u;
}

static int own_region_ok(void) {
  int x = 1, fell_back = 0;
#ifdef _OPENMP
#pragma omp target map(tofrom : x) map(to : fell_back)
  {
    x++, fell_back = 1;
  }
  return x == 2 && !fell_back;
#else
  return x && !fell_back;
#endif
}

int main(int argc, char** argv) {
  int cycles = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0, stale = 0;
  if (cycles < 1) {
    fprintf(stderr, "usage: %s LIBRARY CYCLES\n", argv[0]);
    return 2;
  }
  if (!own_region_ok())
    return 1;
  struct usage first = report("start");
  for (int i = 1; i <= cycles; i++) {
    void* lib = dlopen(argv[1], RTLD_NOW);
    int (*increment)(int, int*) = lib ? dlsym(lib, "lib_increment") : NULL;
    if (!increment) {
      fprintf(stderr, "cycle %d: %s\n", i, dlerror());
      return 2;
    }
    int calls = 0, got = increment(i, &calls);
    stale += calls != 1;
    dlclose(lib);
    if (got != i + 1 || !own_region_ok()) {
      fprintf(stderr, "cycle %d: wrong result (library gave %d)\n", i, got);
      return 1;
    }
    if (i == 1)
      first = report("first");
  }
  struct usage last = report("last");
  if (stale) {
    fprintf(stderr, "%d cycles saw stale device globals\n", stale);
    return 5;
  }
  return last.fds > first.fds || last.maps > first.maps ? 4 : 0;
}
