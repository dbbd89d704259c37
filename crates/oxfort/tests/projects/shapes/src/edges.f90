submodule (geometry) edges
contains
  module procedure perimeter
    perimeter = sum(sides)
  end procedure
end submodule
