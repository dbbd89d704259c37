      PROGRAM SHARED
      COMMON /B/ I(4), D
      DOUBLE PRECISION D
      COMPLEX Z
      REAL P(2)
      CHARACTER*6 WORD, LETTER(6)*1
      EQUIVALENCE (Z, P), (WORD, LETTER), (J, I(3))
      SQ(T) = T*T + P(1)
      IF (J .NE. 7 .OR. I(4) .NE. 9 .OR. D .NE. 2.5D0) STOP 1
      Z = (1.0, 2.0)
      P(2) = P(2) + 1
      IF (Z .NE. (1.0, 3.0)) STOP 2
      IF (SQ(SQ(2.0)) .NE. 26.0) STOP 3
      WORD = 'ABCDEF'
      LETTER(3) = '-'
      IF (WORD .NE. 'AB-DEF') STOP 4
      CALL OTHER
      IF (I(1) .NE. -1) STOP 5
      END
      SUBROUTINE OTHER
      COMMON /B/ K, L(5)
      K = -1
      END
      BLOCK DATA
      COMMON /B/ I(4), D
      DOUBLE PRECISION D
      DATA I, D /3*7, 9, 2.5D0/
      END
