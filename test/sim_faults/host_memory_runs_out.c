// A software GPU that has too little of the host's memory says so. The checker needs the most.
// `tenure check` stands in front of malloc, as a sanitizer does.
// REQUIRES: gpu && !sanitized
// RUN: %compile -gline-tables-only
// RUN: export MALLOC_ARENA_MAX=1
// RUN: for room in 0 1 16; do \
// RUN:   if tenure check %t $room > %t.log 2>&1; then exit 1; fi; \
// RUN:   FileCheck %s --implicit-check-not=terminate --implicit-check-not=bad_alloc < %t.log; done
// CHECK: the host has too little memory

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { kWords = 16 << 20 };

static void scatter(int* words, long count) {
#pragma omp target teams distribute parallel for is_device_ptr(words)
  for (long i = 0; i < count; ++i)
    words[i * 4099 % kWords] = (int)i;
}

/// Lets the process grow by no more than `mebibytes`.
static void limit_growth(long mebibytes) {
  char text[64] = "";
  FILE* const file = fopen("/proc/self/statm", "r");
  if (file == NULL || fgets(text, sizeof text, file) == NULL)
    abort();
  fclose(file);
  const rlim_t bytes = strtol(text, NULL, 10) * 4096 + (mebibytes << 20);
  setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

int main(int argc, char** argv) {
  // This starts the driver's threads.
  int* const few = omp_target_alloc(sizeof(int), 0);
  scatter(few, 1);
  int* const many = omp_target_alloc(kWords * sizeof(int), 0);
  limit_growth(strtol(argv[argc - 1], NULL, 10));
  scatter(many, kWords);
}
