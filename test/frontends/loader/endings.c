// Each way for a program to end. %run proves that everything was given back.
// RUN: %gpu-cc %s -o %t
// RUN: %run --status 7 %load --threads 100 %t exit 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT-NOT: destructor
// EXIT: about to end
// EXIT-NOT: destructor
// RUN: %run --status 134 %load %t abort 2>&1 | FileCheck %s --check-prefixes=EXIT,ABORT
// ABORT: aborted
// RUN: env LIBOMPTARGET_HEAP_SIZE=1M %run --leftovers %load --leaks %t heap 2>&1 \
// RUN:   | FileCheck %s --check-prefix=HEAP
// HEAP: gave null: its heap is full (see LIBOMPTARGET_HEAP_SIZE)
// HEAP: 3 launches, 0 live
// HEAP: allocation of 24 bytes on device 0: malloc in device code
// RUN: not %load %t free 2>&1 | FileCheck %s --check-prefix=FREE
// FREE: error: invalid free: no allocation starts at
// RUN: not %load --leaks %t trap 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: error: {{.*}} running _start
// TRAP: the program left nothing
//
// A kernel that never finishes cannot be cancelled.
// RUN: env TENURE_EXIT_TIMEOUT=1 sh -c '%load --threads 128 %t spin; echo status $?' 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=EXIT,SPIN
// SPIN: called exit but has not finished
// SPIN: status 7
// RUN: not %load %t open 2>&1 | FileCheck %s --check-prefixes=EXIT,OPEN
// OPEN: waits for the unsupported RPC call 0x8 (fopen)

#include "../Inputs/start.h"

__attribute__((destructor)) static void last(void) { rpc_puts("destructor"); }

static int misuse_the_heap(void) {
  for (int round = 0; round < 4; ++round) {
    void* large = rpc_malloc(600 << 10);
    if (!large || rpc_malloc(600 << 10))
      return 1;
    rpc_free(large);
  }
  rpc_free(0);
  rpc_malloc(24);
  return 0;
}

static int run(int argc, char** argv, char** envp) {
  const char* way = argv[1];
  if (starts_with(way, "heap"))
    return misuse_the_heap();
  if (starts_with(way, "free"))
    return rpc_free((char*)rpc_malloc(24) + 8), 0;
  if (starts_with(way, "trap"))
    __builtin_trap();
  while (starts_with(way, "spin") && THREAD(x) >= 64 && client.inbox[0] < 2)
    pause_briefly();
  rpc_puts("about to end");
  if (starts_with(way, "open"))
    rpc_write_to(RPC_CALL_OPEN, 0, "a file");
  rpc_end(starts_with(way, "abort") ? RPC_CALL_ABORT : RPC_CALL_EXIT, 7);
  return 1;
}
