! flags: -fopenmp -std=legacy
! env: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
! Sentinels and continuation in fixed form, labelled loops, and omp_lib.h.
      program fixed
      implicit none
      include 'omp_lib.h'
      integer i, j, total, team
      total = 0
      team = 0
c$omp parallel do private(j)
c$omp+  reduction(+:total)
*$omp&  reduction(max:team)
      do 10 i = 1, 10
      do 10 j = 1, 10
         total = total + j
c$       team = omp_get_num_threads()
   10 continue
      if (total .ne. 550 .or. team .ne. 3) error stop 1
      end
