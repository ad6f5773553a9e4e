// A checking build inlines nothing, yet links what a plain one does.
// REQUIRES: clang-20
// RUN: %compile --check -Wno-openmp-mapping && env HSA_XNACK=1 TENURE_SIM_UNIFIED_MEMORY=1 %run %t

#include <string>

#pragma omp requires unified_shared_memory

int main() {
  std::string word = "cat";
#pragma omp target
  word[0] = 'h';
  return word == "hat" ? 0 : 1;
}
