// A signal gives the findings of a kernel that never ends, and says where its threads were.
// RUN: %compile -gline-tables-only
// RUN: for signal in INT TERM; do \
// RUN:   not --crash env --default-signal tenure check --findings %t.jsonl --sarif %t.sarif -- %t $(kill -l $signal) 2> %t.log; \
// RUN:   FileCheck %s < %t.log; FileCheck %s --check-prefix=JSON < %t.jsonl; \
// RUN:   grep '"executionSuccessful": false' %t.sarif; done

// The same without the command.
// RUN: rm %t.jsonl && not --crash env TENURE_CHECKS=1 TENURE_FINDINGS=%t.jsonl %launch -- %t 15 2> %t.log
// RUN: FileCheck %s < %t.log && FileCheck %s --check-prefix=JSON < %t.jsonl

#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void* llvm_omp_target_alloc_host(size_t bytes, int device);

static int* has_spun;
static int signal_number;

static void* interrupt(void* unused) {
  while (__atomic_load_n(has_spun, __ATOMIC_RELAXED) < 2 * 64)
    usleep(1000);
  kill(getenv("TENURE_COLLECTOR") ? getppid() : getpid(), signal_number);
  return unused;
}

int main(int argc, char** argv) {
  signal_number = (int)strtol(argv[argc - 1], NULL, 10);
  int total = 0, values[128], *first = values;
  int* const spinners = has_spun =
      llvm_omp_target_alloc_host(sizeof(int), omp_get_default_device());
  *has_spun = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, interrupt, NULL);
#pragma omp target parallel num_threads(128) map(total, first[0 : 64]) is_device_ptr(spinners)
  {
    first[omp_get_thread_num()] = total++;
    __atomic_fetch_add(spinners, 1, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(spinners, __ATOMIC_RELAXED) > 0) {
    }
  }
  // CHECK: error: out-of-bounds: {{.*}} of first
  // CHECK: error: race: two threads update total
  // CHECK: interrupted in the target region in main at line [[@LINE-9]]
  // CHECK-NEXT: team 0 has {{[0-9]+}} threads at {{.*}}interrupted.c:
  // CHECK: checked 1 kernel before the interruption: 2 errors
  // JSON: "kind":"out-of-bounds"
  // JSON: "kind":"race"
  // JSON: "kind":"interrupted"
}
