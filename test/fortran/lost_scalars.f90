! A scalar that no clause names is the region's own copy. test/gcc runs this too.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && tenure check %t 2>&1 | sort \
! RUN:   | FileCheck %s --check-prefixes=CHECK,OMP --implicit-check-not=warning:

! CHECK-DAG: warning: lost: the host reads count,
! CHECK-DAG: warning: lost: the host reads energy,
! CHECK-DAG: warning: lost: the host reads found,
! CHECK-DAG: warning: lost: the host reads largest,
! CHECK-DAG: warning: lost: the host reads passed,
! CHECK-DAG: warning: lost: the host reads result,
! CHECK-DAG: warning: lost: the host reads total,
! OMP-DAG: warning: race: the threads of a loop share scratch,
! OMP-DAG: try: add private(scratch) to the construct
! CHECK-DAG: lost_scalars.f90:[[@LINE+35]]:{{[0-9]+}}: the host reads the old value
! GCC-DAG: error: race: two {{.*}} update total,
! GCC-DAG: try: add reduction(+: total)
! ACC-DAG: try: add copy(total) to the construct

module sums
  implicit none
  integer, parameter :: n = 64
  real :: energy = 0
contains
  subroutine into_argument(a, total)
    real :: a(n), total
    integer :: i
    !$omp target teams distribute parallel do
    !$acc parallel loop
    do i = 1, n
      total = total + a(i)
    end do
  end subroutine

  real function into_result(a) result(result)
    real :: a(n)
    result = 0
    !$omp target
    !$acc parallel num_gangs(1)
    result = a(1)
    !$acc end parallel
    !$omp end target
  end function

  subroutine in_next_step(a)
    real :: a(n), largest
    integer :: step
    largest = 0
    do step = 1, 2
      if (step > 1) print *, largest
      !$omp target
      !$acc parallel num_gangs(1)
      largest = a(step)
      !$acc end parallel
      !$omp end target
    end do
  end subroutine

  subroutine several(a)
    real :: a(n), passed
    integer :: i, count
    logical :: found
    passed = 0; count = 0; found = .false.
    !$omp target
    !$acc parallel num_gangs(1)
    energy = energy + a(1)
    passed = passed + a(2)
    if (a(3) > 0) found = .true.
    if (a(4) < 0) then
      !$omp atomic
      !$acc atomic
      count = count + 1
    end if
    !$acc end parallel
    !$omp end target
    select case (int(a(1)))
    case (0)
      return
    case default
      if (found) print *, count
    end select
    call into_argument(a, passed)
  end subroutine

  ! The host needs none of these.
  subroutine harmless(a)
    real :: a(n), scratch, own, reset, either
    integer :: i, counter
    counter = 0
    !$omp target teams distribute parallel do simd private(own)
    !$acc parallel loop private(own)
    do i = 1, n
      own = a(i)
      scratch = own * i
      a(i) = scratch
    end do
    !$omp target
    !$acc parallel num_gangs(1)
    counter = counter + 1
    reset = a(counter)
    either = reset
    a(2) = either
    !$acc end parallel
    !$omp end target
    call random_number(reset)
    if (reset > 0.5) then
      either = 1
    else
      either = 2
    end if
    own = either
    print *, own, reset
  end subroutine
end module

program lost_scalars
  use sums
  implicit none
  real :: a(n), total
  a = 1
  total = into_result(a)
  call in_next_step(a)
  call several(a)
  call harmless(a)
end program
