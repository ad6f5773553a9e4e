! A region in an included file has its own lines. Without any, NVIDIA's image would hold no PTX.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && not tenure check %t 2>&1 | FileCheck %s
! CHECK: error: race: two threads write last,
! CHECK: included.inc:6:
! CHECK: try: {{.*}} `!$omp atomic write`
include 'Inputs/included.inc'
program included
  integer :: last
  call count_up(last)
end program
