! flang leaves its loops to the runtime, and sends a whole warp into a critical section at once.
! RUN: %fc %s -o %t && %run %t
!
! These make a kernel with no loop, and a thread for each iteration.
! RUN: %fc %s -o %t -fopenmp-assume-teams-oversubscription -fopenmp-assume-threads-oversubscription
! RUN: %run %t
program loops
  implicit none
  integer, parameter :: n = 1000
  integer :: a(n + 1), i, j, total, wanted
  a = 0
  total = 0
  !$omp target teams distribute parallel do map(a)
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$omp target teams distribute map(a) num_teams(3)
  do j = 0, 9
    !$omp parallel do
    do i = 1, 100
      a(j * 100 + i) = a(j * 100 + i) + 1
    end do
  end do
  !$omp target teams distribute parallel do reduction(+ : total) map(to : a)
  do i = 1, n
    total = total + a(i)
  end do
  wanted = n * (n + 1) / 2 + n
  !$omp target parallel do map(total)
  do i = 1, n
    !$omp critical
    total = total + 1
    !$omp end critical
  end do
  wanted = wanted + n
  if (a(n + 1) /= 0 .or. total /= wanted) error stop
end program
