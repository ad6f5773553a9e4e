// AMD's math library, run on the software GPU, agrees with the host's. Each function's bound, in
// units in the last place, is the one that OpenCL sets for single precision.
// RUN: %compile -lm && %run %t

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "Inputs/samples.h"

enum { kSamples = 1024 };

// The name, the bound, and the arguments.
// clang-format off
#define FUNCTIONS(F) \
  F(sqrt, 3, x) F(cbrt, 2, x) F(exp, 3, x) F(exp2, 3, x) \
  F(expm1, 3, x) F(log, 3, x) F(log2, 3, x) F(log10, 3, x) \
  F(log1p, 2, x) F(sin, 4, x) F(cos, 4, x) F(tan, 5, x) \
  F(asin, 4, x) F(acos, 4, x) F(atan, 5, x) F(sinh, 4, x) \
  F(cosh, 4, x) F(tanh, 5, x) F(asinh, 4, x) F(erf, 16, x) \
  F(erfc, 16, x) F(floor, 0, x) F(ceil, 0, x) F(round, 0, x) \
  F(rint, 0, x) F(trunc, 0, x) F(pow, 16, x, y) F(atan2, 6, x, y) \
  F(hypot, 4, x, y) F(fmod, 0, x, y) F(remainder, 0, x, y) F(fmin, 0, x, y) \
  F(fmax, 0, x, y)
// clang-format on

#define NUMBER(name, ...) k_##name,
enum Function { FUNCTIONS(NUMBER) kFunctions };
#define DESCRIBE(name, bound, ...) {#name, bound},
static const struct {
  const char* name;
  int bound;
} kDescriptions[] = {FUNCTIONS(DESCRIBE)};

// Defines a function that evaluates any of them in one precision.
#define EVALUATOR(name, type, CASE)                \
  static type name(int function, type x, type y) { \
    switch (function) {                            \
      FUNCTIONS(CASE)                              \
      default: return 0;                           \
    }                                              \
  }
#define FLOAT_CASE(name, bound, ...) \
  case k_##name: return name##f(__VA_ARGS__);
#define DOUBLE_CASE(name, bound, ...) \
  case k_##name: return name(__VA_ARGS__);
#define EXACT_CASE(name, bound, ...) \
  case k_##name: return name##l(__VA_ARGS__);
EVALUATOR(in_float, float, FLOAT_CASE)
EVALUATOR(in_double, double, DOUBLE_CASE)
EVALUATOR(exactly, long double, EXACT_CASE)

/// Mostly moderate numbers, with some from the whole range of each type.
static double sample(int i) {
  const double special[] = {0, 1, -1, INFINITY, -INFINITY, NAN, DBL_MAX, 1e-310, 1e-41};
  const int reach = i % 8 == 0 ? 1020 : i % 8 == 1 ? 126 : 5;
  if (i % 64 == 2)
    return special[random_bits() % (sizeof special / sizeof *special)];
  return ldexp((double)(int64_t)random_bits(), (int)(random_bits() % (2 * reach)) - reach - 62);
}

static double ulps(long double got, long double exact, long double rounded, int digits,
                   int least_exponent) {
  if (got == rounded || (__builtin_isnan(got) && __builtin_isnan(exact)))
    return 0;
  int exponent = 0;
  frexpl(exact, &exponent);
  if (exact == 0 || exponent < least_exponent)
    exponent = least_exponent;
  const double error = (double)ldexpl(fabsl(got - exact), digits - exponent);
  return __builtin_isnan(error) ? INFINITY : error;
}

int main(void) {
  static double xs[kSamples], ys[kSamples], doubles[kFunctions][kSamples];
  static float floats[kFunctions][kSamples];
  for (int i = 0; i < kSamples; ++i) {
    xs[i] = sample(i);
    ys[i] = sample(i / 8);
  }

#pragma omp target teams distribute parallel for collapse(2)
  for (int f = 0; f < kFunctions; ++f) {
    for (int i = 0; i < kSamples; ++i) {
      floats[f][i] = in_float(f, (float)xs[i], (float)ys[i]);
      doubles[f][i] = in_double(f, xs[i], ys[i]);
    }
  }

  int failures = 0;
  for (int f = 0; f < kFunctions; ++f) {
    double worst_float = 0, worst_double = 0;
    for (int i = 0; i < kSamples; ++i) {
      long double exact = exactly(f, (float)xs[i], (float)ys[i]);
      worst_float =
          fmax(worst_float, ulps(floats[f][i], exact, (float)exact, FLT_MANT_DIG, FLT_MIN_EXP));
      exact = exactly(f, xs[i], ys[i]);
      worst_double =
          fmax(worst_double, ulps(doubles[f][i], exact, (double)exact, DBL_MANT_DIG, DBL_MIN_EXP));
    }
    printf("%-9s float %.2f, double %.2f, bound %d\n", kDescriptions[f].name, worst_float,
           worst_double, kDescriptions[f].bound);
    failures += fmax(worst_float, worst_double) > kDescriptions[f].bound;
  }
  return failures;
}
