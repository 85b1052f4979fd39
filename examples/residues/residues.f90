! Sums a series in the order that the argument names, `up` or `down`. It prints a log, and writes
! the partial sums and the residue as sequential unformatted records to sums.dat.
program residues
  use iso_fortran_env, only: real64
  implicit none
  integer, parameter :: blocks = 4, terms = 25000
  real(real64), parameter :: observed = 1.6458666323149134_real64
  real(real64), parameter :: uncertainty = 0.0005466639999999948_real64
  real(real64) :: partial(blocks), total, residue, seconds
  character(len=8) :: order
  integer :: n, records

  call get_command_argument(1, order)
  if (order /= 'up' .and. order /= 'down') error stop 'usage: residues up|down'

  do n = 1, blocks
    partial(n) = series(n*terms)
    print '(a, i7, a, d18.10)', 'terms =', n*terms, '  sum =', partial(n)
  end do
  total = partial(blocks)
  residue = (total - observed)/uncertainty
  print '(a, f19.15)', 'residue =', residue

  open (newunit=records, file='sums.dat', form='unformatted', status='replace')
  write (records) partial
  write (records) total, residue
  close (records)

  call cpu_time(seconds)
  print '(a, f9.6, a)', 'elapsed', seconds, ' s'

contains

  real(real64) function series(last)
    integer, intent(in) :: last
    integer :: i

    series = 0
    do i = 1, last
      series = series + 1/real(merge(i, last + 1 - i, order == 'up'), real64)**2
    end do
  end function

end program
