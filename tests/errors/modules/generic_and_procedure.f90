module one
contains
  subroutine act
  end
end
module two
  interface act
    module procedure perform
  end interface
contains
  subroutine perform
  end
end
use one
use two
call act   ! expect-error
end
