// The process around the runtime: closed streams, ended threads, exits at bad moments, full disks.
// REQUIRES: clang-22
// RUN: %compile -pthread && rm -rf %t.d && mkdir -p %t.d/%%p
//
// RUN: env TENURE_PROFILE=%t.d/closed.json %launch -- %t closed
// RUN: %{python} -m json.tool %t.d/closed.json > /dev/null
// RUN: %launch -- %t main-ends
// RUN: %if host %{ timeout 60 %launch --report %t.d/fork.json -- %t fork %}
// RUN: for round in 1 2 3 4 5; do timeout 60 %launch --report %t.d/signal.json -- %t signal || exit 1; done
//
// RUN: for case in endless endless-nowait; do \
// RUN:   TENURE_EXIT_TIMEOUT=0 timeout 60 %launch -- %t $case 2>&1 | FileCheck %s --check-prefix=ENDLESS || exit 1; done
//
// A setting is trimmed, and %p stands for the process only in the setting itself.
// RUN: (cd %t.d/%%p && TENURE_REPORT=' report.json ' %launch -- %t plain && grep -q launches report.json)
//
// A full disk leaves no part of a line, and no part of a profile.
// RUN: echo '{}' > %t.d/full.json
// RUN: not %launch --report %t.d/full.json -- %t full 2>&1 | cat | FileCheck %s --check-prefix=LINE
// RUN: echo '{}' | diff - %t.d/full.json
// LINE: cannot write {{.*}}full.json: File too large; it is as it was before
// RUN: not %launch --profile %t.d/cut.json -- %t full 2>&1 | cat | FileCheck %s --check-prefix=PROFILE
// RUN: not test -e %t.d/cut.json
// PROFILE: cannot write {{.*}}cut.json: File too large; it was removed

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "expect.h"

static void* offload(void* unused) {
  int value = 1;
#pragma omp target map(value)
  ++value;
  EXPECT_EQ(value, 2);
  return unused;
}

static void* offload_after_main(void* main_thread) {
  pthread_join((pthread_t)main_thread, NULL);
  usleep(50000);
  offload(NULL);
  exit(0);
}

static void* keep_mapping(void* unused) {
  static int data[4];
  for (;;) {
#pragma omp target enter data map(to : data)
#pragma omp target exit data map(from : data)
  }
  return unused;
}

static void spin(volatile int* has_begun) {
  // ENDLESS: gave up on the target region in {{spin|main}} at line {{[0-9]+}} on {{.*}} device 0
#pragma omp target is_device_ptr(has_begun)
  for (;;)
    *has_begun = 1;
}

static void leave(int number) { exit(number == SIGALRM ? 0 : 1); }  // NOLINT: that is the test

int main(int count, char** words) {
  const char* const name = words[count - 1];
  pthread_t thread;
  if (strcmp(name, "closed") == 0) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    offload(NULL);
    for (int line = 0; line < 2000; ++line)
      dprintf(STDOUT_FILENO + line % 2, "this goes nowhere\n");
    EXPECT(write(STDOUT_FILENO, "", 0) < 0 && write(STDERR_FILENO, "", 0) < 0);
  } else if (strcmp(name, "main-ends") == 0) {
    pthread_create(&thread, NULL, offload_after_main, (void*)pthread_self());
    pthread_exit(NULL);
  } else if (strcmp(name, "fork") == 0) {
    static int kept[4];
#pragma omp target enter data map(to : kept)
    pthread_create(&thread, NULL, keep_mapping, NULL);
    for (int child = 0, status = 0; child < 50; ++child) {
      if (fork() == 0)
        exit(0);
      EXPECT(wait(&status) > 0 && status == 0);
    }
    _exit(0);
  } else if (strcmp(name, "signal") == 0) {
    offload(NULL);
    signal(SIGALRM, leave);
    ualarm(20000, 0);
    keep_mapping(NULL);
  } else if (strncmp(name, "endless", 7) == 0) {
    volatile int* has_begun = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc);
    *has_begun = 0;
    if (strcmp(name, "endless") == 0) {
      pthread_create(&thread, NULL, (void* (*)(void*))spin, (void*)has_begun);
    } else {
#pragma omp target nowait is_device_ptr(has_begun)
      for (;;)
        *has_begun = 1;
    }
    while (!*has_begun)
      usleep(1000);
    return 0;
  }

  offload(NULL);
  if (strcmp(name, "full") == 0) {
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200, 200});
  }
}
