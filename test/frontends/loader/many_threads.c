// Every thread of a 3-D grid allocates, writes a line of its own length, and frees.
// RUN: %gpu-cc %s -o %t
// RUN: %run --status 5 %load --threads 35 --threads-y 2 --blocks 2 --blocks-z 2 %t >%t.out
// RUN: awk '/^x*$/ { print length }' %t.out | sort -n >%t.lengths && seq 0 279 | diff - %t.lengths

#include "../Inputs/start.h"

static int run(int argc, char** argv, char** envp) {
  const u32 id = ((BLOCK(z) * 2 + BLOCK(x)) * 2 + THREAD(y)) * 35 + THREAD(x);
  char* line = rpc_malloc(id + 1);
  for (u32 i = 0; i <= id; ++i)
    line[i] = i < id ? 'x' : 0;
  const u64 written = rpc_puts(line);
  rpc_free(line);
  return (id == 0) | (written != id + 1) << 1 | (id == 279) << 2;
}
