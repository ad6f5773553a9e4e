! Correct programs, in OpenMP and in OpenACC, that need each of their clauses. See mutants.py.
module data
  implicit none
  integer, parameter :: n = 200
  real(8), allocatable :: x(:), y(:)
contains
  subroutine prepare()
    allocate(x(0:n - 1), y(0:n - 1))
    x = 1
    y = 2
  end subroutine
end module

logical function case_dot()
  use data
  real(8) :: total
  integer :: i
  total = 0
  !$omp target teams distribute parallel do map(to: x) map(to: y) map(total) reduction(+: total)
  !$acc parallel loop copyin(x) copyin(y) present_or_copy (total) reduction(+: total)
  do i = 0, n - 1
    total = total + x(i) * y(i)
  end do
  case_dot = total == 2 * n
end function

logical function case_axpy()
  use data
  integer :: i
  !$omp target teams distribute parallel do map(to: x) map(tofrom: y)
  !$acc parallel loop copyin(x) copy(y)
  do i = 0, n - 1
    y(i) = y(i) + 3 * x(i)
  end do
  case_axpy = y(7) == 5
end function

logical function case_host_step()
  use data
  integer :: i
  !$omp target enter data map(to: x)
  !$acc enter data copyin(x)
  x(5) = 4
  !$omp target update to(x)
  !$acc update device(x)
  !$omp target teams distribute parallel do
  !$acc parallel loop present(x)
  do i = 0, n - 1
    x(i) = 2 * x(i)
  end do
  !$omp target update from(x)
  !$acc update self(x) async(1)
  !$acc wait(1)
  case_host_step = x(5) == 8
  !$omp target exit data map(delete: x)
  !$acc exit data delete(x)
end function

logical function case_scratch()
  use data
  real(8) :: pair(2)
  integer :: i, count
  count = 0
  !$omp target teams distribute parallel do map(count) map(y) private(pair)
  !$acc parallel loop gang copy(count) copy(y) private(pair)
  do i = 0, n - 1
    pair(1 + mod(i, 2)) = i
    y(i) = pair(1 + mod(i, 2))
    !$omp atomic
    !$acc atomic
    count = count + 1
  end do
  case_scratch = count == n .and. y(9) == 9
end function
