! A routine returns with a local still mapped, and the next one's overlaps it. An argument mends it.
! REQUIRES: gpu
! RUN: %fc --check -O0 %s -o %t && tenure check --strict %t mended
! RUN: (tenure check %t || true) 2>&1 | FileCheck %s
! CHECK: leak: scratch
! CHECK: `!$omp target exit data map(delete: scratch)`
! Right: `leak`, advising `exit data`. It aborts with "map the larger of the two first". C does the same.
program stack_left_mapped
  implicit none
  call small(command_argument_count() > 0)
  call large()
contains
  recursive subroutine small(unmaps)
    logical :: unmaps
    integer :: scratch(100)
    scratch = 1
    !$omp target enter data map(to: scratch)
    if (unmaps) then
      !$omp target exit data map(release: scratch)
    end if
  end subroutine
  recursive subroutine large()
    integer :: field(900)
    field = 2
    !$omp target map(tofrom: field)
    field(900) = field(1) + 1
    !$omp end target
    if (field(900) /= 3) stop 1
  end subroutine
end program
