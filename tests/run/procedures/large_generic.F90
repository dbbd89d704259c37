! A generic with enough specifics to be looked up by the type of an argument.
#define SPECIFIC(name, declaration, number) integer function name(tag, x); integer :: tag; declaration; name = number; end function
#define RANKS(a, b, c, d, type, number) SPECIFIC(a, type :: x, number); SPECIFIC(b, type :: x(:), number + 1); SPECIFIC(c, type :: x(:, :), number + 2); SPECIFIC(d, type :: x(:, :, :), number + 3)
module many
  type base
  end type
  type, extends(base) :: child
  end type
  interface which
    module procedure a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3, e0, e1, e2, e3
    module procedure f0, f1, f2, f3, g0, g1, g2, g3, h0, h1, h2, h3, any4
  end interface
contains
  RANKS(a0, a1, a2, a3, integer(1), 10)
  RANKS(b0, b1, b2, b3, integer(4), 20)
  RANKS(c0, c1, c2, c3, real(4), 30)
  RANKS(d0, d1, d2, d3, real(8), 40)
  RANKS(e0, e1, e2, e3, logical, 50)
  RANKS(f0, f1, f2, f3, character(*), 60)
  RANKS(g0, g1, g2, g3, complex, 70)
  RANKS(h0, h1, h2, h3, class(base), 80)
  SPECIFIC(any4, class(*) :: x(:, :, :, :), 99)
end module
program large_generic
  use many
  type(child) :: children(2)
  real :: deep(1, 1, 1, 1) = 0
  if (which(0, 1_1) /= 10 .or. which(0, [1]) /= 21 .or. which(0, 1d0) /= 40) error stop 1
  if (which(0, children) /= 81 .or. which(0, base()) /= 80) error stop 2
  if (which(0, deep) /= 99 .or. which(x='a', tag=0) /= 60) error stop 3
end
