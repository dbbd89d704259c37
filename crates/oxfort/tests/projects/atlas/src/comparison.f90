submodule (geometry) comparison
contains
  module procedure largest
    integer :: i
    best = maxloc([(circles(i)%area(), i = 1, size(circles))], dim=1)
  end procedure largest
end submodule comparison
