// An interop object has a stream and a context. LLVM's libomptarget never gives the stream back.
// REQUIRES: clang-15-or-later
// UNSUPPORTED: stock
// RUN: %compile -fopenmp-version=51 && %run --leftovers %t

#include <omp.h>

#include "expect.h"

int main(void) {
  int ran = 0, error = omp_irc_success;
#pragma omp target map(tofrom : ran)
  ran = 1;
  EXPECT(ran);

  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop) device(1)
  EXPECT_EQ(omp_get_interop_int(interop, omp_ipr_device_num, (void*)&error), 1);
  EXPECT(omp_get_interop_ptr(interop, omp_ipr_targetsync, (void*)&error));
#pragma omp interop destroy(interop) device(1)

#pragma omp interop init(target : interop) device(1)
  EXPECT(omp_get_interop_ptr(interop, omp_ipr_device_context, (void*)&error));
#pragma omp interop destroy(interop) device(1)
}
