! REQUIRES: gpu
! RUN: %fc --check %s -o %t && not tenure check %t 2>&1 | FileCheck %s
! CHECK: error: race: two threads update s,
! CHECK: missing_reduction.f90:[[@LINE+7]]:
! CHECK: try: add reduction(+: s) to the construct, or put `!$omp atomic`
program p
  integer :: i, s
  s = 0
  !$omp target parallel do map(tofrom: s)
  do i = 1, 100
    s = s + i
  end do
  print *, s
end program
