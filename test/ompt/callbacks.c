// An OMPT tool hears of devices, constructs and operations, loaded or linked, and gets their
// records.
// RUN: cc -I%{cache}/llvm-%{clang}/include -I%S/../constructs/Inputs -fPIC -c %S/Inputs/tool.c -o %t.o
// RUN: cc -shared %t.o -o %t.so && %compile
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=emi %run %t > %t.emi && FileCheck %s < %t.emi
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=plain %run %t > %t.plain && FileCheck %s --check-prefix=PLAIN < %t.plain
// RUN: env OMP_TOOL_LIBRARIES=%t.so TOOL=trace %run %t | FileCheck %s --check-prefix=TRACE
// RUN: %if host %{ %cc %s %t.o -o %t.linked && env TOOL=emi %run %t.linked | diff %t.emi - %}
//
// LLVM 19 makes the same calls, but for the maps that it lacks and its own way with devices.
// RUN: %if host && clang-19 %{ for form in emi plain; do \
// RUN:   diff <(LD_LIBRARY_PATH=%{cache}/llvm-19/lib OMP_TOOL_LIBRARIES=%t.so TOOL=$form %t | grep -v ^device) \
// RUN:        <(grep -v -e ^device -e ^map %t.$form) || exit 1; done %}

#include <omp.h>

#include "expect.h"

int main(void) {
  static int a[100], b[50];
  // CHECK: device 0 initialize
  // CHECK-NEXT: target 2 begin on 0 from program
  // CHECK-NEXT: alloc #1 on [[HOST:[0-9]+]], #2 on 0, 400 bytes from program
  // CHECK-NEXT: to #1 on [[HOST]], #2 on 0, 400 bytes from program
  // CHECK-NEXT: map #1 to #2, 400 bytes, flags 1
  // CHECK-NEXT: target 2 end
  // PLAIN: alloc #1 on {{.*}}, #0 on 0, 400 bytes
  // PLAIN: map #1 to #2, 400 bytes, flags 1
  // TRACE: record: target 2 begin
  // TRACE-NEXT: record: alloc 400 bytes from program
  // TRACE-NEXT: record: to 400 bytes from program
#pragma omp target enter data map(to : a)

  // CHECK-NEXT: target 1 begin on 0 from program
  // CHECK-NEXT: device 0 load
  // CHECK: submit 3 teams
  // CHECK-NEXT: from #4 on 0, #3 on [[HOST]], 200 bytes
  // CHECK-NEXT: delete #4 on 0
  // CHECK-NEXT: target 1 end
  // PLAIN: submit 3 teams
  // TRACE: record: kernel, 3 of 3 teams
  // TRACE: record: from 200 bytes
#pragma omp target teams distribute num_teams(3) map(tofrom : a) map(from : b)
  for (int i = 0; i < 50; ++i)
    a[i] = b[i] = i;

  // CHECK-NEXT: target 4 begin
  // CHECK-NEXT: from #2 on 0, #1 on [[HOST]], 400 bytes
#pragma omp target update from(a)
  // CHECK: target 3 begin
  // CHECK-NEXT: map #1 to #2, 400 bytes, flags 8
#pragma omp target exit data map(release : a)

  int c[4] = {0}, d[8] = {0};
#pragma omp target map(c, d)
  c[0] = d[0] = 1;
  EXPECT(a[49] == 49 && b[49] == 49 && c[0] + d[0] == 2);

  // CHECK: alloc #0 on [[HOST]], #[[#BLOCK:]] on 0, 64 bytes from program
  // CHECK-NEXT: to #1 on [[HOST]], #[[#BLOCK]] on 0, 64 bytes from program
  // CHECK-NEXT: delete #[[#BLOCK]] on 0
  void* block = omp_target_alloc(64, 0);
  EXPECT(omp_target_memcpy(block, a, 64, 0, 0, 0, omp_get_initial_device()) == 0);
  omp_target_free(block, 0);
  // CHECK-NEXT: device 0 unload
  // CHECK-NEXT: device 0 finalize
  // CHECK-NEXT: tool finalize
  // TRACE: record: delete 64 bytes
  // TRACE: device 0 finalize
  return 0;
}
