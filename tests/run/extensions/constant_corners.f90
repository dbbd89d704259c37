! flags: -fallow-invalid-boz -fno-range-check -fdec-structure -finit-derived -finit-integer=7
program constant_corners
  structure /overlay/
    union
      map
        integer :: whole = 1600
      end map
      map
        integer(2) :: low, high
      end map
    end union
  end structure
  record /overlay/ saved
  complex, parameter :: quotient = (1.0, -2.0) / (0.0, 0.0)
  if (saved.whole /= 1600) error stop 1
  if (complex(z'10', 3) /= (16.0, 3.0)) error stop 2
  if (complex(z'3f800000', 3.0) /= (1.0, 3.0)) error stop 3
  if (.not. (isnan(quotient%re) .and. isnan(quotient%im))) error stop 4
end
