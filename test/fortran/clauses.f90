! What flang 22 refuses by itself: some clauses, and for NVIDIA a module that mentions real(10).
! RUN: %fc %s -o %t && %run %t
program clauses
  use ieee_arithmetic, only: ieee_is_nan
  implicit none
  integer, parameter :: n = 64
  integer, allocatable :: a(:)
  integer :: i, offset, scratch(2), token, other
  allocate(a(n))
  a = 1
  offset = 5
  scratch = 3
  !$omp target enter data map(to: a) depend(out: token) nowait
  !$omp target teams distribute parallel do depend(inout: token) nowait
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$omp target update from(a) if(n > offset) depend(in: other) depend(inout: token) nowait
  !$omp taskwait
  if (a(n) /= n + 1) error stop 'the update did not wait'
  !$omp target firstprivate(offset) private(scratch)
  scratch = offset
  offset = offset + 1
  a(1) = offset + scratch(2)
  !$omp end target
  !$omp target exit data map(from: a) depend(in: a(1:2))
  if (a(1) /= 11 .or. offset /= 5 .or. any(scratch /= 3)) error stop 'a copy was not private'
  if (ieee_is_nan(real(a(1)))) error stop 'not a number'
end program
