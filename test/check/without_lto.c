// Without link-time optimisation, each file of a checking build has its own copy of the runtime.
// REQUIRES: clang-22
// RUN: %compile --check -fno-offload-lto && tenure check --strict -- %t

int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for map(sum)
  for (int i = 0; i < 100; ++i) {
#pragma omp atomic
    sum += i;
  }
  return sum != 4950;
}
