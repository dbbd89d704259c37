! flags: -std=legacy
C     Statement functions, ENTRY, alternate returns, ASSIGN, and
C     intrinsics as arguments.
      PROGRAM PROCS
      CHARACTER*4 PAD
      CHARACTER*2 S
      INTRINSIC SQRT
      SQUARE(X) = X * X
      IHALF(X) = SQUARE(X) / 2
      PAD(S) = S
      X = 100
      IF (SQUARE(SQUARE(2.0)) .NE. 16 .OR. X .NE. 100) ERROR STOP 1
      IF (IHALF(3.0) .NE. 4) ERROR STOP 2
      IF (PAD('XYZ') // '|' .NE. 'XY  |') ERROR STOP 3
      IF (APPLY(SQRT, 9.0) .NE. 3) ERROR STOP 4
      IF (TWICE(2.0) .NE. 4 .OR. NEXT(2) .NE. 3) ERROR STOP 5
      CALL CHOOSE(2, *10, *20)
   10 ERROR STOP 6
   20 ASSIGN 40 TO LABEL
      GO TO LABEL
      ERROR STOP 7
   40 END
      FUNCTION APPLY(F, X)
      APPLY = F(X)
      END
      FUNCTION TWICE(X)
      TWICE = 2 * X
      RETURN
      ENTRY NEXT(I)
      NEXT = I + 1
      END
      SUBROUTINE CHOOSE(N, *, *)
      RETURN N
      END
