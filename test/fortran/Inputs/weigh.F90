program weigh
  use field
  implicit none
  type(mesh_type) :: mesh
  real(8), target :: counts(SIDE)
  real(8), pointer :: window(:)
  real(8) :: mass
  integer :: i, j

  allocate(mesh%volume(SIDE, 0:2))
  mesh%volume = 2
  density = 3
  !$omp target update to(density)
  mass = 0
  !$omp target teams distribute parallel do collapse(2) reduction(+: mass) map(to: mesh%volume)
  do j = 0, 2
    do i = 1, SIDE
      mass = mass + mass_of(mesh%volume(i, j))
    end do
  end do

  counts = 1
  window => counts(3:)
  !$omp target map(window)
  window(1) = 5
  !$omp end target
  do concurrent(i = 1:SIDE)
    counts(i) = 2 * counts(i)
  end do
  print *, nint(mass), nint(sum(counts))
end program
