// `tenure check` needs no runtime of ours for races and unset memory.
// RUN: %gcc -fopenmp %s -o %t.omp && %gcc -fopenacc %s -o %t.acc
// DEFINE: %{check} = env -u LD_LIBRARY_PATH tenure check --
// RUN: %{check} %t.omp 2>&1 | FileCheck %s --check-prefix=CLEAN
// RUN: %{check} %t.acc 2>&1 | FileCheck %s --check-prefix=CLEAN
// RUN: not %{check} %t.omp wrongly 2>&1 | FileCheck %s
// RUN: not %{check} %t.acc wrongly 2>&1 | FileCheck %s
// CLEAN: checked 1 kernel: no errors, no warnings

enum { N = 500 };

static int values[N];

static int add_up(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for simd map(to : values) reduction(+ : sum)
#pragma acc parallel loop gang vector copyin(values) reduction(+ : sum)
  for (int i = 0; i < N; ++i)
    sum += values[i];
  return sum;
}

static void make_mistakes(void) {
#pragma omp target teams distribute parallel for simd map(values)
#pragma acc parallel loop gang vector independent copy(values)
  for (int i = 1; i < N; ++i)
    values[i] += values[i - 1];
  // CHECK: error: race:
  // CHECK: findings.c:[[@LINE-2]]

#pragma omp target teams distribute parallel for simd map(from : values)
#pragma acc parallel loop gang vector copyout(values)
  for (int i = 0; i < N; ++i)
    values[i] += i;
  // CHECK: error: uninitialized:
  // CHECK: findings.c:[[@LINE-2]]
}

int main(int argc, char** argv) {
  for (int i = 0; i < N; ++i)
    values[i] = 2;
  if (argc > 1)
    make_mistakes();
  else
    return add_up() != 2 * N;
}
