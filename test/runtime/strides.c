// A strided update copies the right elements, or is refused before it copies any.
// REQUIRES: host && (clang-19 || clang-22)
// RUN: %compile && %run %t lengths 2>&1 | count 0
// RUN: %run %t edge 2>&1 | FileCheck %s --check-prefix=GUESS
// GUESS: warning: a strided update has a lower bound in an outer dimension
//
// RUN: %cc -gline-tables-only %s -o %t.named && %run %t.named lengths
// RUN: %run %t.named edge 2>&1 | count 0
// RUN: %run %t.named bounds
// RUN: not --crash %launch -- %t.named stride 2>&1 | FileCheck %s --check-prefix=STRIDE
// STRIDE: 'grid[1:2:n][0:2:2]' wrongly: it mixes an outer dimension's lower bound with its stride
//
// RUN: %if clang-22 %{ %run %t one && %run %t member %}
// RUN: %if clang-22 %{ not --crash %launch -- %t members 2>&1 | FileCheck %s --check-prefix=MEMBERS %}
// MEMBERS: wrongly: it does not say where the member lies
// RUN: %if clang-22 %{ not --crash %launch -- %t.named row 2>&1 | FileCheck %s --check-prefix=ROW %}
// ROW: wrongly: it leaves out the subscripts that are not sections
// RUN: %if clang-19 %{ not --crash %launch -- %t.named one 2>&1 | FileCheck %s --check-prefix=OLD %}
// OLD: 'line[1:n:2]' wrongly: it leaves the stride out

#include <string.h>

#include "expect.h"

static int grid[6][8], line[16];
static struct {
  int before[4], a[6], after[4];
} s;

/// The device's side is all ones. This gives those of the host's as bits.
static unsigned long ones(const int* cells, int count) {
  unsigned long bits = 0;
  for (int i = 0; i < count; ++i)
    bits |= (unsigned long)cells[i] << i;
  return bits;
}

int main(int n, char** words) {
  const char* const name = words[1];
#pragma omp target data map(to : grid, line, s)
  {
#pragma omp target
    for (int i = 0; i < 48; ++i)
      grid[i / 8][i % 8] = line[i % 16] = s.before[i % 4] = s.a[i % 6] = s.after[i % 4] = 1;

    if (strcmp(name, "lengths") == 0) {
#pragma omp target update from(grid[0 : n : 2][1 : n + 1 : 2])
      EXPECT(ones(*grid, 48) == 0x2a002a);
    } else if (strcmp(name, "edge") == 0) {
#pragma omp target update from(grid[1 : n][0 : 1 : 2])
      EXPECT(ones(*grid, 48) == 0x010100);
    } else if (strcmp(name, "bounds") == 0) {
#pragma omp target update from(grid[1 : 2 : 3][2 : 2 : 2])
      EXPECT(ones(*grid, 48) == 0x1400001400);
    } else if (strcmp(name, "stride") == 0) {
#pragma omp target update from(grid[1 : 2 : n][0 : 2 : 2])
    } else if (strcmp(name, "one") == 0) {
#pragma omp target update from(line[1 : n : 2])
      EXPECT(ones(line, 16) == 0xa);
    } else if (strcmp(name, "member") == 0) {
#pragma omp target update from(s.a[1 : 2 : 2])
      EXPECT(ones((const int*)&s, 14) == 0xa0);
    } else if (strcmp(name, "members") == 0) {
#pragma omp target update from(s.a[1 : 2 : 2], s.after[0 : 2 : 2])
    } else {
#pragma omp target update from(grid[3][0 : 2 : 2])
    }
  }
}
