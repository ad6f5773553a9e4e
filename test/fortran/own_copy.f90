! A copy that the program asks for is not lost, though flang then treats all scalars alike.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && tenure check %t 2>&1 | FileCheck %s --implicit-check-not=warning:
! CHECK: warning: lost: the host reads forgotten,
! CHECK: checked 1 kernel: no errors, 1 warning
program own_copy
  integer :: meant, forgotten
  meant = 1
  forgotten = 1
  !$omp target &
  !$omp& firstprivate(meant)
  meant = meant + 1
  forgotten = meant
  !$omp end target
  print *, meant, forgotten
end program
