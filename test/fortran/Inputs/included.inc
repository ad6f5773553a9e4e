subroutine count_up(last)
  implicit none
  integer :: i, last
  !$omp target parallel do map(from: last)
  do i = 1, 64
    last = i
  end do
end subroutine
