! RUN: %fc %s -o %t
! RUN: %run %t | FileCheck %s
! RUN: %run --status=3 --leftovers %t 1 2>&1 | FileCheck %s --check-prefix=CODE --implicit-check-not=after
! RUN: %run --status=1 --leftovers %t 1 2 2>&1 | FileCheck %s --check-prefix=TEXT --implicit-check-not=after

! CHECK: 100% of -7 {{ *}}5000000000 {{0?}}.5{{0*}} 2.25{{0*}} T (1.{{0*}},-2.{{0*}})
! CHECK-NEXT: 1 2 3
! CHECK-COUNT-4: {{^}} thread {{[1-4]}} of 4{{$}}
! CODE: STOP: code 3
! TEXT: ERROR STOP: it went wrong

program print_and_stop
  implicit none
  integer :: i, way, three(3)
  way = command_argument_count()
  three = [1, 2, 3]
  !$omp target
  if (way == 1) stop 3
  if (way == 2) error stop 'it went wrong'
  print *, '100%', ' of', -7, 5000000000_8, 0.5, 2.25d0, .true., (1.0, -2.0)
  write (*, *) three
  !$omp end target
  if (way /= 0) print *, 'after'
  !$omp target parallel do
  do i = 1, 4
    print *, 'thread', i, 'of', 4
  end do
end program
