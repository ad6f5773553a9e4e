! The variable of the outer loop is `private` in the inner one too, where it has no value.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && not tenure check %t 2>&1 | FileCheck %s
! CHECK: error: uninitialized: a local variable is used
! CHECK: unset_private.f90:[[@LINE+8]]:
! CHECK: try: {{.*}}`firstprivate`
program p
  integer :: j, k, a(32, 4)
  !$omp target teams distribute map(from: a)
  do k = 1, 4
    !$omp parallel do private(j, k)
    do j = 1, 32
      a(j, 1 + mod(abs(k), 4)) = j
    end do
  end do
  print *, a(1, 1)
end program
