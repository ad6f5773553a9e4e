// A barrier that can never complete is reported, and not waited for. An AMD workgroup has only one
// barrier, so its waves cannot wait at different ones.
// REQUIRES: nvidia
// RUN: %compile
// RUN: not --crash %launch -- %t 2>&1 | FileCheck %s

int main(void) {
  // CHECK: error: barrier: a barrier can never complete
  // CHECK-NEXT: in the target region in main at line [[#@LINE+2]], team 0, thread 0
  // CHECK: threads that wait: 32 at barrier 3, 32 at barrier 4
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(64)
  for (int i = 0; i < 64; ++i) {
#ifdef __NVPTX__
    __asm__ volatile("barrier.sync %0;" : : "r"(3 + i / 32));
#endif
  }
}
