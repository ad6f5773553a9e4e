// --nan names the line that makes a NaN or an infinity, and nothing that only passes one on.
// RUN: %compile -gline-tables-only -lm --check
// RUN: not tenure check --nan -- %t 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: tenure check -- %t
// RUN: %compile -gline-tables-only -lm
// RUN: not tenure check --nan -- %t 2>&1 | FileCheck %s --implicit-check-not=error:

// Each statement needs a line of its own.
// clang-format off

#include <math.h>

enum { N = 70 };

static double x[N], y[N];
static float narrow[N];

#define FOR_EACH \
  _Pragma("omp target parallel for num_threads(N) map(x, y, narrow)") for (int i = 0; i < N; ++i)

static void set(double usual, double last) {
  for (int i = 0; i < N; ++i)
    narrow[i] = (float)(x[i] = i + 1 < N ? usual : last);
}

static void silent(void) {
  // The sequences for these make NaNs or infinities on their way.
  set(3, 0);
  FOR_EACH {
    double least = INFINITY;
    least = fmin(least, x[i] / (x[i] + 2));
    least = fmin(least, sqrt(x[i]));
    least = fmin(least, exp(-900 * x[i]) + pow(x[i], 2.5) + log(x[i] + 1e-310));
    y[i] = least + sqrtf(narrow[i]) + logf(narrow[i] + 1) + narrow[i] / (narrow[i] + 2);
  }
  set(INFINITY, NAN);
  FOR_EACH {
    y[i] = log(x[i]) + 2 * x[i];
  }
}

int main(void) {
  silent();

  set(1, 0);
  FOR_EACH {
    const double ratio = 3 / x[i];
    y[i] = 0 * ratio;
  }
  // CHECK: error: nan: a kernel makes an infinity out of 3 and 0
  // CHECK: nan.c:[[@LINE-4]]:{{[0-9]+}}: team 0, thread 69 makes it
  FOR_EACH {
    narrow[i] = narrow[i] / (float)x[i];
  }
  // CHECK: error: nan: a kernel makes a NaN out of 0 and 0
  // CHECK: nan.c:[[@LINE-3]]:

  set(1, 1e200);
  FOR_EACH {
    y[i] = x[i] * x[i];
  }
  // CHECK: error: nan: a kernel makes an infinity out of 1e+200 and 1e+200
  // CHECK: nan.c:[[@LINE-3]]:
  FOR_EACH {
    y[i] = exp(x[i]);
  }
  // CHECK: error: nan: a math function makes an infinity out of 1e+200
  // CHECK: nan.c:[[@LINE-3]]:

  set(1, -4);
  FOR_EACH {
    y[i] = sqrt(x[i]) + 1;
  }
  // CHECK: error: nan: a math function makes a NaN out of -4
  // CHECK: nan.c:[[@LINE-3]]:
  FOR_EACH {
    y[i] = log(x[i]);
  }
  // CHECK: error: nan: a math function makes a NaN out of -4
  // CHECK: nan.c:[[@LINE-3]]:
  // CHECK: checked 8 kernels: 6 errors (6 nan)
}
