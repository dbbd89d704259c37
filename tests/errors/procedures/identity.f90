module listing
  interface
    subroutine outside(x)
    end
  end interface
  interface pick
    module procedure outside   ! expect-error
  end interface
  interface other
    procedure outside
  end interface
contains
  subroutine other(k)   ! expect-error
  end
end
subroutine plain
end
subroutine passes
  integer, external :: plain
  call taker(plain)   ! expect-error
end
subroutine loops
  do i = 1, 3
    call bump   ! expect-error
    call look
  end do
  call bump
contains
  subroutine bump
    i = i + 1
  end
  subroutine look
    j = i
  end
end
