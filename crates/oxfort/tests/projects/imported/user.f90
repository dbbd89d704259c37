module relay
  use library
  use base
  implicit none
  type(point) :: kept
end module
