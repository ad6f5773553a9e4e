// Data at the edges of the mapping rules, and of the routines.
// RUN: %compile -fopenmp-version=51 && %run %t
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_DEFAULT_DEVICE=2 %launch -- %t disabled

#include <omp.h>
#include <stdint.h>

#include "expect.h"

enum { kInitialDevice = -1 };

static double values[8];
static struct {
  double* data;
  char rest[1 << 12];
} small = {values};
/// Too large to be copied in one piece.
static struct {
  char first[(1 << 20) - 4];
  double* data __attribute__((packed));
  char rest[1 << 20];
} large = {.data = values};

static void no_thread_sees_a_device_address(void) {
#pragma omp target enter data map(to : small, small.data[0 : 8])
#pragma omp parallel num_threads(4)
  for (int round = 0; round < 200; ++round) {
#pragma omp target update from(small)
    EXPECT(*(double* volatile*)&small.data == values);
  }
#pragma omp target exit data map(release : small.data[0 : 8])
#pragma omp target exit data map(delete : small)
}

static void a_pointer_may_straddle_two_pieces(void) {
#pragma omp target data map(to : large, large.data[0 : 8])
  {
    large.rest[0] = 3;
#pragma omp target update to(large)
#pragma omp target map(alloc : large)
    large.first[sizeof large.first - 1] = large.data[7] = large.rest[0];
#pragma omp target update from(large, values)
  }
  EXPECT(large.data == values && large.first[sizeof large.first - 1] == 3 && values[7] == 3);
}

static void a_member_keeps_its_device_address(void) {
  struct {
    int length;
    double* v;
  } s = {4, omp_target_alloc(32, 0)};
  uintptr_t with_structure = 1, alone = 1;
#pragma omp target map(to : s, s.v[0 : 0]) map(from : with_structure)
  with_structure = (uintptr_t)s.v;
#pragma omp target map(to : s.length, s.v[0 : 0]) map(from : alone)
  alone = (uintptr_t)s.v;
  EXPECT(with_structure == (uintptr_t)s.v && alone == (uintptr_t)s.v);
  omp_target_free(s.v, 0);
}

static void alignment_is_kept(void) {
  _Alignas(4096) static float page[3], private_page[2000];
  _Alignas(512) static float section[64], private_line[1];
  uintptr_t off = 0;
#pragma omp target map(page, section[5 : 9], off) firstprivate(private_page, private_line)
  {
    float* volatile seen[] = {page, private_page, section, private_line};
    for (int i = 0; i < 4; ++i)
      off |= (uintptr_t)seen[i] % (i < 2 ? 4096 : 512);
  }
  EXPECT_EQ(off, 0);
}

static void the_initial_device_is_the_host(void) {
  int* memory = omp_target_alloc(sizeof(int), kInitialDevice);
  int marker = 0;
  omp_set_default_device(kInitialDevice);
#pragma omp target map(to : marker)
  marker = 1;
  omp_set_default_device(0);
  EXPECT(omp_target_memcpy(memory, &marker, sizeof marker, 0, 0, kInitialDevice, kInitialDevice) ==
         0);
  EXPECT_EQ(*memory, 1);
  omp_target_free(memory, kInitialDevice);
}

int main(int count, char** words) {
  if (count > 1) {
    int* memory = omp_target_alloc(sizeof(int), omp_get_default_device());
    EXPECT(memory != NULL);
    omp_target_free(memory, omp_get_default_device());
    return 0;
  }
  no_thread_sees_a_device_address();
  a_pointer_may_straddle_two_pieces();
  a_member_keeps_its_device_address();
  alignment_is_kept();
  the_initial_device_is_the_host();
}
