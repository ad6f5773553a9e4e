// A kernel on an AMD GPU reaches the host's streams and ends the process through the GPU libc.
// REQUIRES: amd && clang-19-or-later
// RUN: %compile -O0 && %run %t print 2>%t.err | FileCheck %s && grep -x 'to stderr 2' %t.err
// CHECK-COUNT-130: lane
// CHECK-NEXT: line
// RUN: %run --leftovers --status 7 %t exit
// RUN: not --crash %launch %t Abort
// RUN: not --crash %launch %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// ASSERT: host_calls.c:{{.*}}way != 'a'

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  const char way = argv[1][0];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 130; ++i)
    printf("lane %d of %s\n", i, i % 2 ? "odd" : "even");
#pragma omp target
  {
    char text[8];
    memset(text, 0, sizeof text);
    memcpy(text, "llin", argc + 2);
    memmove(text, text + 1, strlen(text));
    text[3] = 'e';
    puts(text);
    fprintf(stderr, "to stderr %d\n", argc);
    assert(way != 'a');
    if (way == 'e')
      exit(7);
    if (way == 'A')
      abort();
  }
}
