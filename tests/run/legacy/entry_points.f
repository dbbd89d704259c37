! Entries share locals, dummies and the storage of their results.
      PROGRAM ENTRYS
      INTEGER TOTAL, HALF, A(3)
      REAL MEAN
      CHARACTER*5 HELLO, WORLD
      DATA A /1, 2, 6/
      CALL RESET
      CALL ADD(A, 3)
      CALL ADD1(11)
      CALL GET(TOTAL)
      IF (TOTAL .NE. 20) STOP 1
      IF (HALF(9) .NE. 4) STOP 2
      IF (MEAN(1.0, 2.0) .NE. 1.5) STOP 3
      IF (HELLO() // WORLD() .NE. 'HELLOWORLD') STOP 4
      END
      SUBROUTINE ADD(V, N)
      INTEGER V(N), SUM, OUT
      SAVE SUM
      DO 10 I = 1, N
   10 SUM = SUM + V(I)
      RETURN
      ENTRY ADD1(N)
      SUM = SUM + N
      RETURN
      ENTRY RESET
      SUM = 0
      RETURN
      ENTRY GET(OUT)
      OUT = SUM
      END
      INTEGER FUNCTION HALF(N)
      REAL MEAN
      HALF = N / 2
      RETURN
      ENTRY MEAN(X, Y)
      MEAN = (X + Y) / 2
      END
      CHARACTER*(*) FUNCTION HELLO()
      CHARACTER*(*) WORLD
      HELLO = 'HELLO THERE'
      RETURN
      ENTRY WORLD()
      WORLD = 'WORLD'
      END
