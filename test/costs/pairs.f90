! Each slow kernel gets its advice in Fortran's terms, and the mended one gets none.
! RUN: %fc %s -o %t
! RUN: rm -f %t.json
! RUN: env TENURE_SIM_COMPUTE_UNITS=16 tenure run --kernels --sim-report %t.json -- %t 2> /dev/null
! RUN: %{python} %S/Inputs/list_costs.py %t.json advice | FileCheck %s

program pairs
  implicit none
  integer, parameter :: n = 128, m = 4096
  type body
    real :: mass, speed(3), place(3), charge
  end type
  real(8), save :: a(n, m) = 1, b(n, m), x(4 * m) = 0.5, y(4 * m)
  type(body), save :: bodies(4 * m)
  real, save :: masses(4 * m) = 1
  real(8) :: slow_total, total
  integer :: i, j, rows

  rows = 16 + command_argument_count()
  ! CHECK:      pairs.f90:[[#@LINE+5]]: neighbouring threads read a(:) 1,024 bytes apart: swap the two loops, or collapse them
  ! CHECK-NEXT: pairs.f90:[[#@LINE+4]]: neighbouring threads write b(:) 1,024 bytes apart
  !$omp target teams distribute parallel do map(to: a) map(b)
  do j = 1, m
    do i = 1, rows
      b(i, j) = 2 * a(i, j)
    end do
  end do

  ! CHECK-NEXT: : none
  !$omp target teams distribute parallel do collapse(2) map(to: a) map(b)
  do j = 1, m
    do i = 1, rows
      b(i, j) = 2 * a(i, j)
    end do
  end do

  ! CHECK-NEXT: read a(:) 1,024 bytes apart: swap the loops, so that the innermost runs over the first index
  ! CHECK-NEXT: write b(:) 1,024 bytes apart
  !$omp target teams distribute parallel do collapse(2) map(to: a) map(b)
  do i = 1, rows
    do j = 1, m
      b(i, j) = 2 * a(i, j)
    end do
  end do

  ! CHECK-NEXT: 40 iterations fill {{[12]}} of 16 {{.*}}: add collapse(2)
  !$omp target teams distribute parallel do map(to: a) map(b)
  do i = 1, 40
    do j = 1, 8 * rows
      b(i, j) = 2 * a(i, j)
    end do
  end do

  ! CHECK-NEXT: : none
  !$omp target teams distribute parallel do collapse(2) map(to: a) map(b)
  do j = 1, 8 * rows
    do i = 1, 40
      b(i, j) = 2 * a(i, j)
    end do
  end do

  ! CHECK-NEXT: read bodies(:) 32 bytes apart: give each member of a derived type an array of its own
  !$omp target teams distribute parallel do map(to: bodies) map(from: y)
  do i = 1, size(y)
    y(i) = bodies(i)%mass
  end do

  ! CHECK-NEXT: : none
  !$omp target teams distribute parallel do map(to: masses) map(from: y)
  do i = 1, size(y)
    y(i) = masses(i)
  end do

  ! CHECK-NEXT: an atomic at slow_total, {{.*}} reduction(+: slow_total)
  slow_total = 0
  !$omp target teams distribute parallel do map(to: x) map(slow_total)
  do i = 1, size(x)
    !$omp atomic
    slow_total = slow_total + x(i)
  end do

  ! CHECK-NEXT: : none
  ! CHECK-NEXT: end
  total = 0
  !$omp target teams distribute parallel do map(to: x) reduction(+: total)
  do i = 1, size(x)
    total = total + x(i)
  end do
  if (total /= 2 * m .or. slow_total /= total) error stop
end program
