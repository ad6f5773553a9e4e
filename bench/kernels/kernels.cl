/* The first four kernels of openmp.c, for Oclgrind. */

#include "elements.h"

kernel void matmul(INPUT a, INPUT b, global float* c, int n) {
  const int row = get_global_id(1), column = get_global_id(0);
  if (column < n)
    c[row * n + column] = row_times_column(a, b, n, row, column);
}

kernel void stencil(INPUT a, INPUT b, global float* c, int n) {
  const int row = get_global_id(1), column = get_global_id(0);
  if (row > 0 && row < n - 1 && column > 0 && column < n - 1)
    c[row * n + column] = five_points(a, n, row, column);
}

/* Each group leaves its sum in `c`. */
kernel void reduction(INPUT a, INPUT b, global float* c, int n) {
  local double sums[GROUP];
  const int i = get_global_id(0), self = get_local_id(0);
  sums[self] = i < n ? a[i] * b[i] : 0;
  for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < half_way)
      sums[self] += sums[self + half_way];
  }
  if (self == 0)
    c[get_group_id(0)] = sums[0];
}

kernel void search(INPUT a, INPUT b, global float* c, int n) {
  const int i = get_global_id(0);
  if (i < n)
    c[i] = position_of(b[i], a, n);
}
