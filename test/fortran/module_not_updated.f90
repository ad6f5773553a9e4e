! Mapping a `declare target` array sends nothing. An argument mends it.
! REQUIRES: gpu
! RUN: %fc --check %s -o %t && tenure check --strict %t mended
! RUN: not tenure check %t 2>&1 | FileCheck %s
! CHECK: stale: a kernel reads orders(2),
! CHECK: try: put `!$omp target update to(orders)`
! Right: `stale`, with `!$omp target update to(orders)`. It advises a #pragma and a mangled name.
module settings
  implicit none
  integer :: orders(3) = 0
  !$omp declare target(orders)
end module
program module_not_updated
  use settings
  implicit none
  integer :: seen
  orders = 4
  if (command_argument_count() > 0) then
    !$omp target update to(orders)
  else
    !$omp target enter data map(to: orders)
  end if
  !$omp target map(from: seen)
  seen = orders(2)
  !$omp end target
  print *, seen
  if (seen /= 4) stop 1
end program
