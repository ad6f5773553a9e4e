! The rest of Fortran's runtime is refused by name.
! REQUIRES: gpu
! RUN: not %fc %s -o %t 2>&1 | FileCheck %s
! CHECK: _FortranARandomNumber
real :: x(3)
!$omp target
call random_number(x)
!$omp end target
end
