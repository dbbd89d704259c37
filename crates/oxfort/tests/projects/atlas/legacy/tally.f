C     Adds X to the running total, and returns that in SUM.
      SUBROUTINE TALLY(X, SUM)
      DOUBLE PRECISION X, SUM
      INCLUDE 'state.inc'
      IF (X .LT. 0) GO TO 10
      N CALLS = NCALLS + 1                                              TALLY060
      TOTAL = TOTAL + X
   10 CALL FETCH(SUM)
      END

      SUBROUTINE FETCH(OUT)
      DOUBLE PRECISION OUT
      INCLUDE 'state.inc'
      OUT = TOTAL
      END

      SUBROUTINE RESET
      DOUBLE PRECISION ACCUM
      COMMON /STATE/ ACCUM, KOUNT
      ACCUM = 0
      KOUNT = 0
      END
