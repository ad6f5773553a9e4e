// Only `close` gives a variable a copy on the device, and what is mapped is present.
// DEFINE: %{run} = env HSA_XNACK=1 TENURE_SIM_UNIFIED_MEMORY=1 %run %t
// RUN: %compile -fopenmp-version=51
// RUN: %{run} 0 && %{run} 1 && %{run} 2 && %{run} 3 && %{run} 4 && %{run} 5

#include <omp.h>

#include "expect.h"

#pragma omp requires unified_shared_memory

int declared = 1;
#pragma omp declare target to(declared)

static int is_present(const void* address) {
  return omp_target_is_present(address, omp_get_default_device());
}

static void only_close_copies(void) {
  int shared = 1;
  int apart = 1;
  declared = 5;
#pragma omp target map(to : shared) map(close, to : apart)
  shared = apart = ++declared;
  EXPECT(shared == 6 && declared == 6 && apart == 1);
}

static void close_shares_a_mapping(void) {
  int cells[32] = {0};
#pragma omp target data map(cells[0 : 16])
  {
#pragma omp target map(close, alloc : cells[8 : 4])
    cells[9] = 3;
#pragma omp target map(close, alloc : cells[12 : 8])
    cells[13] = 4;
  }
  EXPECT(cells[9] == 3 && cells[13] == 4);
}

static void close_behind_a_shared_pointer(void) {
  int cells[4] = {0};
  struct {
    int* p;
  } s = {cells};
#pragma omp target data map(s)
#pragma omp target data map(close, tofrom : s.p[0 : 4])
#pragma omp target
  s.p[1] = 7;
  EXPECT(cells[1] == 7 && s.p == cells);
}

static void mapped_data_are_present(void) {
  int cells[8] = {0};
  EXPECT(!is_present(cells));
#pragma omp target enter data map(to : cells)
#pragma omp target map(present, alloc : cells)
  cells[1] = 1;
#pragma omp target update to(cells)
  EXPECT(is_present(&cells[7]) && cells[1] == 1);
#pragma omp target exit data map(from : cells)
  EXPECT(!is_present(cells) && cells[1] == 1);
}

/// With no copies, sections may overlap at will, and a pointer that is not used may be null.
static void any_section_will_do(void) {
  int cells[8] = {0};
  int* none = 0;
#pragma omp target data map(cells[2 : 2])
#pragma omp target map(cells[0 : 8], none[0 : 8])
  cells[0] = cells[3] = none == 0;
  EXPECT(cells[0] == 1 && cells[3] == 1 && !is_present(&cells[2]));
}

static void the_host_reaches_what_a_device_allocates(void) {
  int* cell = omp_target_alloc(sizeof *cell, omp_get_default_device());
  *cell = 3;
#pragma omp target is_device_ptr(cell)
  ++*cell;
  EXPECT_EQ(*cell, 4);
  omp_target_free(cell, omp_get_default_device());
}

int main(int count, char** words) {
  void (*const cases[])(void) = {
      only_close_copies,       close_shares_a_mapping, close_behind_a_shared_pointer,
      mapped_data_are_present, any_section_will_do,    the_host_reaches_what_a_device_allocates};
  cases[words[count - 1][0] - '0']();
}
