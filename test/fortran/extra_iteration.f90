! A loop runs as often as it says. With LLVM 19's device runtime it ran once more.
! RUN: %fc %s -o %t && %run %t | FileCheck %s
! CHECK: 10 (want 10)
program p
  integer :: i, a(11)
  a = 0
  !$omp target teams distribute parallel do map(tofrom: a)
  do i = 1, 10
    a(i) = 1
  end do
  print *, sum(a), ' (want 10)'
end program
