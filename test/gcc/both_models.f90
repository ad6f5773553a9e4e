! One source, as OpenMP and as OpenACC.
! RUN: %gfortran -fopenmp %s -o %t.omp && %run-gcc %t.omp
! RUN: %gfortran -fopenacc %s -o %t.acc && %run-gcc %t.acc
! RUN: not %run-gcc %t.omp overrun 2>&1 | FileCheck %s
! RUN: not %run-gcc %t.acc overrun 2>&1 | FileCheck %s

! CHECK: error: out of bounds: {{read|write}} of 8 bytes
! CHECK: both_models.f90:{{[0-9]+}}

program both_models
  implicit none
  integer, parameter :: n = 500
  real(8), allocatable :: x(:)
  real(8) :: total
  integer :: i, last

  last = n + 100 * command_argument_count()
  allocate(x(n))
  x = 2
  total = 0
  !$omp target enter data map(to: x)
  !$acc enter data copyin(x)
  !$omp target teams distribute parallel do simd num_teams(4) reduction(+: total)
  !$acc parallel loop present(x) reduction(+: total)
  do i = 1, last
    x(i) = x(i) * i
    total = total + x(i)
  end do
  if (x(n) /= 2) error stop 'the loop ran on the host'
  !$omp target exit data map(from: x)
  !$acc exit data copyout(x)
  if (x(n) /= 2 * n .or. total /= n * (n + 1)) error stop 'wrong result'
end program
