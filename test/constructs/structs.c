// Pointers inside mapped structs are attached on the device, and restored on the host.
// libomptarget lets go of `scale`'s 40 bytes before its own AMDGPU plugin has read them, unless
// that plugin copies synchronously.
// RUN: %compile && %if stock %{ env LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES=0 %} %run %t

#include "expect.h"

struct Vector {
  int count;
  double* values;
};

struct Scale {
  char padding[3];
  short factor;
  double offsets[4];
};

int main(void) {
  double storage[64];
  struct Vector vector = {64, storage};
  struct Scale scale = {{0}, 3, {0.5, 1.5, 2.5, 3.5}};
  for (int i = 0; i < 64; ++i)
    storage[i] = i;

#pragma omp target map(tofrom : vector, vector.values[ : 64]) firstprivate(scale)
  {
    for (int i = 0; i < vector.count; ++i)
      vector.values[i] = vector.values[i] * scale.factor + scale.offsets[i % 4];
    vector.count = 32;
    scale.factor = 0;
  }
  EXPECT(vector.values == storage);
  EXPECT_EQ(vector.count, 32);
  EXPECT_EQ(scale.factor, 3);
  for (int i = 0; i < 64; ++i)
    EXPECT_EQ(storage[i], i * 3 + i % 4 + 0.5);
}
