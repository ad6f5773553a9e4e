// A device's objects are constructed once, in order, before its first region.
// LLVM's older AMDGPU plugin runs each constructor in two waves.
// For AMD GPUs, clang 14 does not make kernels of the constructors.
// UNSUPPORTED: amd && (legacy || clang-14)
// RUN: %compile && %run %t

#include "expect.h"

#pragma omp declare target
int history = 0;

struct Step {
  explicit Step(int digit) : position(history = history * 10 + digit) {}
  Step(const Step&) = delete;
  ~Step() { history /= 10; }
  int position;
};

Step first(1);
Step second(2);
#pragma omp end declare target

int main() {
  for (int round = 0; round < 2; ++round) {
    int seen = 0;
#pragma omp target map(from : seen)
    seen = history * 1000 + first.position * 100 + second.position;
    EXPECT_EQ(seen, 12112);
  }
}
