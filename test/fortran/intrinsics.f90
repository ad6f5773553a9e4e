! A region gets from assignments and intrinsics what flang's own runtime gives on the host.
! RUN: %fc %s -o %t && %run %t

module trial
  implicit none
  type point
    integer :: tag
    real(8) :: place(2)
  end type
contains
  subroutine add_one(values)
    !$omp declare target
    real(8), intent(inout) :: values(3)
    values = values + 1
  end subroutine

  subroutine compute(results, a, b, square, points, x, n)
    !$omp declare target
    real(8), intent(out) :: results(40)
    real(8), allocatable, intent(inout) :: a(:), b(:)
    real(8), intent(inout), target :: square(3, 3)
    type(point), allocatable, intent(inout) :: points(:)
    real(8), intent(in) :: x
    integer, intent(in) :: n
    real(8), allocatable :: own(:)
    real(8), pointer :: row(:)
    complex(8) :: z
    real :: y
    character(8) :: word

    results = 0
    b = a
    a(2:n) = a(1:n - 1)
    b(:) = b(n:1:-1)
    call add_one(a(1:5:2))
    results(1:6) = [sum(a), product(a), maxval(b), minval(b), dot_product(a, b), norm2(a)]
    results(7:10) = [count(a > 2), maxloc(b, 1), minloc(a, 1), merge(1, 0, any(a > 5) .and. all(b > 0))]
    square = matmul(square, transpose(square))
    results(11:13) = sum(square, 1)
    row => square(2, :)
    results(14) = merge(1, 0, associated(row, square(2, :))) + merge(2, 0, associated(row, square(:, 2)))
    own = cshift(b, 2)
    results(15) = own(1)
    deallocate(own)
    allocate(own(-1:n))
    own = x
    results(16) = sum(own) + lbound(own, 1)
    points(1:2) = points(2:1:-1)
    results(17) = points(1)%tag + points(2)%place(2)

    y = real(x)
    results(18) = sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, 2d0)
    results(19) = exp(x) + log(x) + log10(x) + sqrt(x) + x**x + x**n + hypot(x, 2d0)
    results(20) = sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(1 + x) + atanh(x)
    results(21) = erf(x) + 2 * erfc(x) + gamma(x) + log_gamma(x) + bessel_j0(x)
    results(22) = mod(-7 * x, 2d0) + 3 * modulo(-7 * x, 2d0) + sign(x, -x) + dim(1d0, x)
    results(23) = nint(9 * x) + aint(9 * x) + anint(9 * x) + floor(-x) + ceiling(x) + n**n
    results(24) = exponent(9 * x) + fraction(9 * x) + scale(x, n) + spacing(x) * 1d16
    results(25) = sin(y) + exp(y) + y**y + y**n + modulo(-y, 2.0) + erf(y)
    z = cmplx(x, 2, 8)
    z = z * conjg(z) / (z + 1) + exp(z) + sqrt(z) + log(z) + z**2
    results(26:28) = [real(z), aimag(z), abs(z)]
    word = ' cat'
    word = trim(adjustl(word)) // 's'
    results(29:31) = [len_trim(word), index(word, 'ts'), merge(1, 0, word == 'cats')]
    results(32) = transfer(y, n)
  end subroutine
end module

program intrinsics
  use trial
  implicit none
  real(8) :: wanted(40), found(40), square(3, 3), x
  real(8), allocatable :: a(:), b(:)
  type(point), allocatable :: points(:)
  integer :: i, n

  call start()
  call compute(wanted, a, b, square, points, x, n)
  call start()
  !$omp target map(from: found) map(a, b, square, points)
  call compute(found, a, b, square, points, x, n)
  !$omp end target
  do i = 1, size(wanted)
    if (abs(found(i) - wanted(i)) <= merge(1d-6, 1d-13, i == 25) * abs(wanted(i))) cycle
    print *, i, found(i), wanted(i)
    error stop
  end do
contains
  subroutine start()
    n = 6
    x = 0.625d0
    a = [(1.5d0 * i, i = 1, n)]
    b = 0 * a
    square = reshape([(i, i = 1, 9)], [3, 3])
    points = [point(1, [2, 3]), point(4, [5, 6])]
  end subroutine
end program
