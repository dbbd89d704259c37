! Sections, substrings and components by name, and reading back what was written.
program namelist_objects
  implicit none
  type :: site
    character(4) :: label = 'none'
    integer :: counts(2) = 0
  end type
  type(site) :: sites(0:2)
  real :: grid(2, 3)
  logical :: t(2)
  character(60) :: lines(12)
  character(80) :: message
  integer :: status
  namelist /model/ sites, grid, t

  grid = 0
  t = .false.
  lines = ''
  lines(1) = '&other grid = 9 /  &MODEL ! a comment'
  lines(2) = 'sites(1) = "ab", 1, 2  sites(:)%counts(2) = 3*5'
  lines(3) = 'sites(2)%label(2:3) = "XY", grid(2, 1:3:2) = 1.5,'
  lines(4) = '2.5 t = t'
  lines(5) = 't'
  lines(6) = '(2) = t /'
  read (lines, nml=model)
  call check()

  write (lines, nml=model)
  if (lines(1) /= ' &MODEL' .or. lines(4) /= ' SITES(1)%LABEL="ab  ",') error stop 4
  sites = site()
  grid = -1
  t = .false.
  read (lines, nml=model)
  call check()

  lines(1) = '&model gird = 1 /'
  read (lines, nml=model, iostat=status, iomsg=message)
  if (status <= 0 .or. index(message, 'gird') == 0) error stop 5
  lines(1) = '&model grid(3, 1) = 1 /'
  read (lines, nml=model, iostat=status)
  if (status <= 0) error stop 6
contains
  subroutine check()
    if (any(sites%label /= ['none', 'ab  ', 'nXYe'])) error stop 1
    if (any(sites%counts(1) /= [0, 1, 0]) .or. any(sites%counts(2) /= 5)) error stop 2
    if (any(grid(2, :) /= [1.5, 0.0, 2.5]) .or. any(grid(1, :) /= 0) .or. .not. all(t)) error stop 3
  end subroutine
end program
