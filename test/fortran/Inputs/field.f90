module field
  implicit none
  type mesh_type
    real(8), allocatable :: volume(:, :)
  end type
  real(8) :: density = 0
  !$omp declare target(density)
contains
  real(8) function mass_of(volume)
    !$omp declare target
    real(8), intent(in) :: volume
    mass_of = density * volume
  end function
end module
