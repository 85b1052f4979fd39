! The heat that a wave leaves at each point.
subroutine heating(n, x, heat) bind(c)
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), value :: n
  real(c_double), intent(in) :: x(n)
  real(c_double), intent(out) :: heat(n)

  heat = x * (1 - x) / 3d13
end subroutine
