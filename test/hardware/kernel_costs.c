// Five kernels by which device runtimes are compared. Each checks its result.
//
//   kernel_costs NAME            runs one of them once, for a software GPU to count
//   kernel_costs all ROUNDS      prints the nanoseconds of each one's quickest round

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 512, MOST = 1 << 20 };

static void stream(double* a, const double* b, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    a[i] = 3 * b[i];
}

static void stencil(double* a, const double* b, int n) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int y = 1; y < n - 1; ++y)
    for (int x = 1; x < n - 1; ++x)
      a[y * n + x] = b[y * n + x - 1] + b[y * n + x + 1] + b[y * n + x - n] + b[y * n + x + n];
}

static void generic(double* a, const double* b, int n) {
#pragma omp target teams distribute
  for (int y = 0; y < n; ++y) {
    const double scale = b[y] + 4;
#pragma omp parallel for
    for (int x = 0; x < n; ++x)
      a[y * n + x] = scale * b[y * n + x];
  }
}

static void sum(double* a, const double* b, int n) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; ++i)
    total += b[i];
  a[SIDE + 1] = total;
}

/// Given all ones, each leaves `expected` in a[SIDE + 1].
static const struct {
  const char* name;
  void (*run)(double*, const double*, int);
  int size;
  double expected;
} kernels[] = {{"stream", stream, MOST, 3},
               {"stencil", stencil, SIDE, 4},
               {"generic", generic, SIDE, 5},
               {"small-sum", sum, 1 << 10, 1 << 10},
               {"large-sum", sum, MOST, MOST}};

static double a[MOST];
static double b[MOST];

int main(int argc, char** argv) {
  const int rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1;
  int runs = 0;
  for (int i = 0; i < MOST; ++i)
    b[i] = 1;
#pragma omp target enter data map(to : a, b)
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; ++k) {
    if (argc < 2 || (strcmp(argv[1], "all") != 0 && strcmp(argv[1], kernels[k].name) != 0))
      continue;
    double quickest = 1e9;
    for (int round = 0; round < rounds; ++round, ++runs) {
      const double start = omp_get_wtime();
      kernels[k].run(a, b, kernels[k].size);
      const double seconds = omp_get_wtime() - start;
      quickest = seconds < quickest ? seconds : quickest;
    }
#pragma omp target update from(a[SIDE + 1]) if (kernels[k].run != sum)
    if (a[SIDE + 1] != kernels[k].expected) {
      fprintf(stderr, "%s gave %g, not %g\n", kernels[k].name, a[SIDE + 1], kernels[k].expected);
      return 1;
    }
    printf("%s %.0f\n", kernels[k].name, quickest * 1e9);
  }
#pragma omp target exit data map(delete : a, b)
  if (runs == 0)
    fputs("usage: kernel_costs NAME | kernel_costs all ROUNDS\n", stderr);
  return runs == 0;
}
