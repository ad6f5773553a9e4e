! A region in an included file has its own lines. Without any, NVIDIA's image would hold no PTX.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && not tenure check %t 2>&1 | FileCheck %s
! CHECK: error: race: two threads write last,
! CHECK: included.inc:6:
! CHECK: try: {{.*}} `!$omp atomic write`
! CHECK: warning: lost: the host reads last
! CHECK: included.f90:[[@LINE+5]]:3: a scalar that no clause names
include 'Inputs/included.inc'
program included
  integer :: last
  call count_up(last)
  !$omp target
  last = 0
  !$omp end target
  print *, last
end program
