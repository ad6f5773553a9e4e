/* What one thread of each kernel computes, in C that is OpenCL too. */
#pragma once

#ifdef __OPENCL_VERSION__
#define INPUT global const float*
#else
#define INPUT const float*
#endif

static inline float row_times_column(INPUT a, INPUT b, int n, int row, int column) {
  float sum = 0;
  for (int k = 0; k < n; k++)
    sum += a[row * n + k] * b[k * n + column];
  return sum;
}

static inline float five_points(INPUT a, int n, int row, int column) {
  const int i = row * n + column;
  return 0.5F * a[i] + 0.125F * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

/* A bisection that stops when it finds the key. */
static inline float position_of(float key, INPUT table, int n) {
  int low = 0, high = n - 1;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (table[middle] == key)
      return (float)middle;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle - 1;
  }
  return (float)low;
}

static inline float continued_fraction(double a, double b) {
  double value = 1;
  for (int i = 0; i < 16; i++)
    value = a + 1 + (b + 1) / value;
  return (float)value;
}

/* Neighbouring threads leave this loop far apart. */
static inline float collatz_steps(unsigned long value) {
  int steps = 0;
  for (; value != 1; steps++)
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return (float)steps;
}
