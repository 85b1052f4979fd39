! READ saves and restores the rounding mode, which must not make a stretch last. A mode that the
! program sets must last.
program modes
  use, intrinsic :: ieee_arithmetic
  implicit none
  double precision, volatile :: one = 1, small = 1d-30
  double precision :: x
  character(3) :: text = '0.1'
  integer :: i

  do i = 1, 50
    do while (one + small == one - small)
    end do
    read (text, *) x
    if (x /= 0.1d0) error stop 'misread'
    do while (one + small /= one - small)
    end do
  end do

  call ieee_set_rounding_mode(ieee_up)
  do i = 1, 20000000
    if (one + small == 1) error stop 'lost its mode'
  end do
end program
