! GCC copies the scalars of a `kernels` construct back, and a constant cannot take that.
! RUN: %gfc --check -J %T -fopenacc %s -o %t && not tenure check %t 2>&1 | sort | FileCheck %s
! CHECK-DAG: error: read-only: {{.*}} is copied back over a constant, which would crash the program
! CHECK-DAG: try: name it in copyin(...) on the construct
! CHECK-DAG: sum = 30

subroutine fill(a, value)
  integer :: a(10), value, i
  !$acc kernels
  do i = 1, 10
    a(i) = value
  end do
  !$acc end kernels
end subroutine

program constant
  integer :: a(10)
  call fill(a, 3)
  print '(a, i0)', 'sum = ', sum(a)
end program
