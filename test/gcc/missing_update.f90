! `update device(buf)` is forgotten. libgomp by itself sends x and y in one copy, with buf between.
! RUN: %gfc -fopenacc %s -o %t && not tenure check %t 2>&1 | FileCheck %s
! CHECK: error: uninitialized: buf({{[0-9]+}}) is used
! CHECK: `data` maps it with create(buf)
! CHECK: try: use copyin(buf)
program p
  integer :: i
  real(8) :: x(100), buf(100), y(100)
  x = 1; y = 1
  !$acc data copy(x) create(buf) copy(y)
  buf = 2
  !$acc parallel loop
  do i = 1, 100
    x(i) = x(i) + buf(i)*y(i)
  end do
  !$acc end data
  print *, sum(x), ' (want 300)'
end program
