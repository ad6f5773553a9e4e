// A strided update copies the right elements, or is refused before it copies any. What a compiler
// passes changes with 22 and 23, and with line tables.
// REQUIRES: host
// DEFINE: %{refuses} = not --crash %launch --
// DEFINE: %{says} = 2>&1 | FileCheck %s --check-prefix
//
// RUN: %compile -fopenmp-version=51 && %run %t lengths odd 2>&1 | count 0
// RUN: %cc -fopenmp-version=51 -gline-tables-only %s -o %t.named
// RUN: %run %t.named lengths odd edge bounds line bound rows first pointer bytes 2>&1 | count 0
//
// RUN: %if clang-23-or-later %{ %run %t edge bounds stride length step %}
// RUN: %if !clang-23-or-later %{ %{refuses} %t edge %{says}=EDGE %}
// EDGE: section wrongly: it mixes {{.*}}; compile with -gline-tables-only
// RUN: %if !clang-23-or-later %{ %{refuses} %t.named stride %{says}=STRIDE %}
// STRIDE: 'grid[1:2:n][0:2:2]' wrongly: it mixes {{.*}}; make that stride a literal number
// RUN: %if !clang-23-or-later %{ %{refuses} %t.named step %{says}=STEP %}
// STEP: 'line[0:2:n]' wrongly: it leaves the stride out; use clang 23
//
// RUN: %if clang-22-or-later %{ %run %t line bound rows length member pointer matrix %}
// RUN: %if !clang-22-or-later %{ %{refuses} %t.named length %{says}=LENGTH %}
// LENGTH: 'line[0:n:2]' wrongly: it leaves the stride out; make the length a literal number
// RUN: %if !clang-22-or-later %{ %run %t.named member members row %}
// Our clang 20 and 21 link the libomptarget of 22, and so are taken for that.
// RUN: %if !clang-20-or-later %{ %{refuses} %t matrix %{says}=MATRIX %}
// MATRIX: wrongly: it loses the dimensions of a structure's member
// RUN: %if clang-22-or-later %{ %{refuses} %t members %{says}=MEMBERS %}
// MEMBERS: wrongly: it does not say where the member lies
// RUN: %if clang-22-or-later %{ %{refuses} %t.named row %{says}=ROW %}
// ROW: wrongly: it leaves out the subscripts that are not sections

#include <string.h>

#include "expect.h"

#define THREE (3U)

static int grid[6][8], line[16];
static unsigned char letters[4][8];
static struct {
  int before[4], a[6], after[4], m[2][4];
} s;

/// The device's side is all ones. This gives those of the host's as bits, and clears them.
static unsigned long ones(void* data, int count) {
  int* const cells = data;
  unsigned long bits = 0;
  for (int i = 0; i < count; ++i)
    bits |= (unsigned long)cells[i] << i;
  memset(data, 0, count * sizeof *cells);
  return bits;
}

#define PRAGMA(text) _Pragma(#text)
#define CASE(word, array, bits, ...)                     \
  if (strcmp(name, word) == 0) {                         \
    PRAGMA(omp target update from(__VA_ARGS__))          \
    EXPECT(ones(&(array), sizeof(array) / 4) == (bits)); \
    return;                                              \
  }

static void update(const char* name, int n) {
  const struct {
    int* p;
  } holder = {line};
  // clang-format off
  CASE("lengths", grid, 0x2a002a, grid[0:n:2][1:n + 1:2])
  // Rows of 64 bytes would take it past the end of the mapping.
  CASE("odd", grid, 0xaa00aa00aa00, grid[1:3:2][1:4:2])
  CASE("edge", grid, 0x010100, grid[1:n][0:1:2])
  CASE("bounds", grid, 0x1400001400, grid[1:2:3][2:2:2])
  CASE("stride", grid, 0x05000500, grid[1:2:n][0:2:2])
  CASE("rows", grid, 0xff00ff00, grid[1:2:2])
  CASE("row", grid, 0x05000000, grid[3][0:2:2])
  CASE("first", grid, 0x05, grid[0][0:2:2])
  CASE("line", line, 0x249, line[0:4:THREE])
  CASE("bound", line, 0xa, line[1:n:2])
  CASE("length", line, 0x5, line[0:n:2])
  CASE("step", line, 0x5, line[0:2:n])
  CASE("pointer", line, 0x14, holder.p[2:2:2])
  CASE("member", s, 0xa0, s.a[1:2:2])
  CASE("members", s, 0x14a0, s.a[1:2:2], s.after[0:2:2])
  CASE("matrix", s, 0x2a8000, s.m[0:2][1:2:2])
  // clang-format on
  EXPECT(strcmp(name, "bytes") == 0);
#pragma omp target update from(letters[1 : 2 : 2][1 : 2 : 3])
  for (int i = 0; i < 32; ++i)
    EXPECT_EQ(((unsigned char*)letters)[i], i == 9 || i == 12 || i == 25 || i == 28);
}

int main(int count, char** words) {
#pragma omp target data map(to : grid, line, letters, s)
  {
#pragma omp target
    for (int i = 0; i < 48; ++i)
      grid[i / 8][i % 8] = line[i % 16] = letters[i / 8 % 4][i % 8] = ((int*)&s)[i % 22] = 1;
    for (int i = 1; i < count; ++i)
      update(words[i], count > 0 ? 2 : 0);
  }
}
