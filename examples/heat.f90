! Heat spreads over a plate from its warm edge. docs/fortran.md finds its two mistakes.
program plate
  implicit none
  integer, parameter :: n = 24
  real(8), allocatable :: heat(:, :), next(:, :)
  real(8) :: change
  integer :: i, j, step

  allocate(heat(0:n + 1, 0:n + 1), next(n, n))
  heat = 0
  heat(0, :) = 50
  !$omp target data map(tofrom: heat) map(alloc: next)
  do step = 1, 5
    heat(0, n) = 100 * step
    change = 0
    !$omp target teams distribute parallel do collapse(2) map(tofrom: change)
    do j = 1, n
      do i = 1, n
        next(i, j) = (heat(i - 1, j) + heat(i + 1, j) + heat(i, j - 1) + heat(i, j + 1)) / 4
        change = change + (next(i, j) - heat(i, j))
      end do
    end do
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        heat(i, j) = next(i, j)
      end do
    end do
  end do
  !$omp end target data
  print '(a, f0.3, a, f0.3)', 'heat(1,24) = ', heat(1, n), ', last change = ', change
end program
