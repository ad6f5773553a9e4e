// A wrong copy or free fails the run, though the program ignores what the call returns.
// RUN: %compile
// RUN: %run %t none
// RUN: not %launch -- %t copy-to 2>&1 | FileCheck %s --check-prefix=TO
// RUN: not %launch -- %t copy-from 2>&1 | FileCheck %s --check-prefix=FROM
// Tenure's runtime aborts at a free that fails.
// RUN: not %if runtime %{ --crash %} %launch -- %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: env TENURE_SIM_MISTAKE_STATUS=0 %launch -- %t copy-to 2>&1 | FileCheck %s --check-prefix=TO

// TO: error: out of bounds: copy of 404 bytes to 0x{{[0-9a-f]+}}
// TO: allocation of 400 bytes at {{.*}}, so 4 bytes lie past its end
// TO-NEXT: try:
// FROM: error: out of bounds: copy of 404 bytes from 0x{{[0-9a-f]+}}
// FREE: error: double free: [[ADDRESS:0x[0-9a-f]+]]
// FREE: the freed allocation of 400 bytes at [[ADDRESS]]
// FREE-NEXT: try:

#include <omp.h>
#include <string.h>

int main(int argc, char** argv) {
  const char* mistake = argv[argc - 1];
  const int host = omp_get_initial_device();
  int values[101] = {0};
  int* const copy = omp_target_alloc(400, 0);

  omp_target_memcpy(copy, values, strcmp(mistake, "copy-to") == 0 ? 404 : 400, 0, 0, 0, host);
#pragma omp target is_device_ptr(copy)
  copy[99] = 7;
  omp_target_memcpy(values, copy, strcmp(mistake, "copy-from") == 0 ? 404 : 400, 0, 0, host, 0);

  omp_target_free(copy, 0);
  if (strcmp(mistake, "free") == 0)
    omp_target_free(copy, 0);
  return strcmp(mistake, "none") == 0 && values[99] != 7;
}
