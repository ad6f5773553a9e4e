// omp_target_alloc and copies at offsets, within a device and between two.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

enum { kCount = 300, kBytes = kCount * sizeof(int) };

int main(void) {
  const int host = omp_get_initial_device();
  int values[kCount];
  for (int i = 0; i < kCount; ++i)
    values[i] = i;

  int* first = omp_target_alloc(kBytes, 0);
  int* second = omp_target_alloc(kBytes, 1);
  int* third = omp_target_alloc(kBytes + sizeof(int), 1);
  EXPECT(first && second && third);
  EXPECT_EQ(omp_target_memcpy(first, values, kBytes, 0, 0, 0, host), 0);
#pragma omp target is_device_ptr(first) device(0)
  for (int i = 0; i < kCount; ++i)
    first[i] *= 2;
  EXPECT_EQ(omp_target_memcpy(second, first, kBytes, 0, 0, 1, 0), 0);
#pragma omp target is_device_ptr(second) device(1)
  for (int i = 0; i < kCount; ++i)
    second[i] += 1;
  EXPECT_EQ(omp_target_memcpy(third, second, kBytes, sizeof(int), 0, 1, 1), 0);
  EXPECT_EQ(omp_target_memcpy(values, third, kBytes, 0, sizeof(int), host, 1), 0);
  for (int i = 0; i < kCount; ++i)
    EXPECT_EQ(values[i], 2 * i + 1);

  omp_target_free(first, 0);
  omp_target_free(second, 1);
  omp_target_free(third, 1);
}
