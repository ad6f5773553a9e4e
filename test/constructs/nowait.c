// Deferred regions keep the order of their dependences.
// RUN: %compile && %run %t

#include "expect.h"

enum { kChains = 4, kSteps = 6 };

int main(void) {
  long values[kChains] = {0};
  long* chains = values;
#pragma omp target enter data map(to : chains[ : kChains])
  for (int step = 1; step <= kSteps; ++step) {
    for (int chain = 0; chain < kChains; ++chain) {
#pragma omp target nowait depend(inout : values[chain]) firstprivate(step, chain)
      chains[chain] = chains[chain] * 10 + step + chain;
    }
  }
#pragma omp taskwait
#pragma omp target exit data map(from : chains[ : kChains])
  for (int chain = 0; chain < kChains; ++chain)
    EXPECT_EQ(values[chain], 123456 + chain * 111111);
}
