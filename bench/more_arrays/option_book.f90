! Revalues a book of European options under many shocks, with elemental functions, MERGE and masked sums.
module black_scholes
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  elemental function normal_cdf(x) result(p)
    real(dp), intent(in) :: x
    real(dp) :: p, k
    k = 1/(1 + 0.2316419_dp*abs(x))
    p = k*(0.31938153_dp + k*(-0.356563782_dp + k*(1.781477937_dp + k*(-1.821255978_dp + 1.330274429_dp*k))))
    p = 0.3989422804014327_dp*exp(-x*x/2)*p
    if (x > 0) p = 1 - p
  end function normal_cdf

  subroutine revalue(spot, strike, years, vol, rate, is_call, price)
    real(dp), intent(in) :: spot(:), strike(:), years(:), vol(:), rate
    logical, intent(in) :: is_call(:)
    real(dp), intent(out) :: price(:)
    real(dp), dimension(size(spot)) :: d1, d2, present
    d1 = (log(spot/strike) + (rate + vol**2/2)*years)/(vol*sqrt(years))
    d2 = d1 - vol*sqrt(years)
    present = strike*exp(-rate*years)
    where (is_call)
      price = spot*normal_cdf(d1) - present*normal_cdf(d2)
    elsewhere
      price = present*normal_cdf(-d2) - spot*normal_cdf(-d1)
    end where
  end subroutine revalue
end module black_scholes

program option_book
  use black_scholes
  implicit none
  integer, parameter :: n = 50000
  real(dp), allocatable, dimension(:) :: spot, strike, years, vol, price
  logical, allocatable :: is_call(:)
  real(dp) :: calls, worst
  integer :: i, shock

  spot = [(100 + 30*sin(1.7_dp*i), i = 1, n)]
  strike = [(100 + 20*cos(0.9_dp*i*i), i = 1, n)]
  years = [(1.1_dp + sin(2.3_dp*i), i = 1, n)]
  vol = [(0.3_dp + 0.15_dp*cos(3.1_dp*i), i = 1, n)]
  is_call = [(sin(0.37_dp*i*i) > 0, i = 1, n)]
  allocate(price(n))
  calls = 0
  worst = 0
  do shock = 1, 400
    call revalue(spot*(0.8_dp + 0.001_dp*shock), strike, years, vol, 0.03_dp, is_call, price)
    calls = calls + sum(price, mask=is_call)
    worst = max(worst, maxval(merge(price, 2*price, is_call)))
  end do
  print '(es22.14)', calls, worst
end program option_book
