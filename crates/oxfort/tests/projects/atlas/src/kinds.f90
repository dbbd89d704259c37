module kinds
  use iso_fortran_env, only: dp => real64
  implicit none
  private
  public :: dp, pi

  !> Half a turn.
  real(dp), parameter :: pi = acos(-1.0_dp)
end module kinds
