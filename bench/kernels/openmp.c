/* Kernels for timing the software GPUs. harness.h has the usage. */

#include "harness.h"

#pragma omp declare target
#include "elements.h"
#pragma omp end declare target

static void run(const struct Work* work) {
  const int n = work->size;
  const float *a = work->a, *b = work->b;
  float* c = work->c;
  double sum = 0;
  switch (work->kernel) {
    case kMatmul:
#pragma omp target teams distribute parallel for collapse(2)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          c[i * n + j] = row_times_column(a, b, n, i, j);
      break;
    case kStencil:
#pragma omp target teams distribute parallel for collapse(2)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
          c[i * n + j] = five_points(a, n, i, j);
      break;
    case kReduction:
#pragma omp target teams distribute parallel for reduction(+ : sum)
      for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
      /* In two parts, each of which a float holds exactly. */
      c[0] = (float)((long)sum & ~4095L), c[1] = (float)((long)sum & 4095);
      break;
    case kSearch:
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++)
        c[i] = position_of(b[i], a, n);
      break;
    case kDivision:
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++)
        c[i] = continued_fraction(a[i], b[i]);
      break;
    case kBytes:
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n * (int)sizeof *a; i++)
        ((char*)c)[i] = ((const char*)a)[i];
      break;
    default:
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++)
        c[i] = collatz_steps(i + 1);
  }
}

int main(int argc, char** argv) {
  const struct Work work = prepare(argc, argv);
  float *a = work.a, *b = work.b, *c = work.c;
  const int count = work.count, results = work.kernel == kReduction ? 0 : count;
#pragma omp target data map(to : a[ : count], b[ : count]) map(tofrom : c[ : results])
  time_kernel(&work, run);
  report(&work);
}
