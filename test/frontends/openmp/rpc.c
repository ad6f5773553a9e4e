// An image with an RPC client gets a server, and only such an image gets its thread.
// REQUIRES: gpu
// RUN: %compile && %cc -DUNANNOUNCED %s -o %t.unannounced
// RUN: env TENURE_LEAKS=1 %run %t 2>%t.ledger | FileCheck %s --check-prefixes=CHECK,RETURN
// RUN: grep -E 'thread +1 +1' %t.ledger
// RUN: env TENURE_LEAKS=1 %run %t.unannounced silent 2>&1 | not grep thread
// From 20 the client's symbol stays in an image that has no call.
// RUN: %cc -DRPC_PROTOCOL=22 -DNO_CALL %s -o %t.no_call && grep -q __llvm_rpc_client %t.no_call
// RUN: env TENURE_LEAKS=1 %run %t.no_call 2>&1 | not grep thread
// RUN: %cc -DRPC_PROTOCOL=22 %s -o %t.22 && %run %t.22 | FileCheck %s
// The region's stream is still in use at the exit.
// RUN: %run --leftovers --status 9 %t exit | FileCheck %s --implicit-check-not="after the region"
// RUN: not --crash %launch %t abort | FileCheck %s --implicit-check-not="after the region"
// CHECK: before the region
// CHECK-COUNT-8: from the device
// RETURN: after the region

#include <stdio.h>

#pragma omp begin declare target
#include "../Inputs/rpc_client.h"
#pragma omp end declare target

#ifdef NO_CALL
#define rpc_puts(text)
#define rpc_end(call, status)
#endif

int main(int argc, char** argv) {
  const char way = argc > 1 ? argv[1][0] : 'r';
  puts("before the region");
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(4)
  for (int i = 0; i < 8; ++i)
    if (way != 's')
      rpc_puts("from the device");
#pragma omp target parallel num_threads(1)
  if (way == 'e' || way == 'a')
    rpc_end(way == 'e' ? RPC_CALL_EXIT : RPC_CALL_ABORT, 9);
  puts("after the region");
}
