! With one image, teams still nest and have numbers.
program teams
  use iso_fortran_env
  implicit none
  type(team_type) :: outer, inner
  if (team_number() /= -1) error stop 1
  form team (7, outer)
  change team (outer)
    form team (9, inner)
    change team (inner)
      if (team_number() /= 9 .or. team_number(get_team(parent_team)) /= 7) error stop 2
    end team
    if (team_number() /= 7 .or. team_number(get_team(initial_team)) /= -1) error stop 3
  end team
  if (team_number() /= -1 .or. team_number(inner) /= 9) error stop 4
end program
