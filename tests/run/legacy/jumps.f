! flags: -std=legacy
      PROGRAM JUMPS
      N = 0
C     An extended range: the loop is left and entered again.
      DO 20 I = 1, 4
         GO TO 100
   10    N = N + I
   20 CONTINUE
      IF (N .NE. 410 .OR. I .NE. 5) STOP 1
      ASSIGN 30 TO K
      GO TO K, (25, 30)
   25 STOP 2
   30 GO TO (25, 25), 3
      GO TO (25, 40), 2
      STOP 3
   40 IF (-0.5) 50, 25, 25
   50 CALL PICK(2, *25, *60)
      STOP 4
   60 CALL PICK(7, *25, *25)
      S = 0
      DO 70 X = 1.0, 2.0, 0.25
   70 S = S + X
      IF (S .NE. 7.5 .OR. X .NE. 2.25) STOP 5
      STOP
  100 N = N + 100
      GO TO 10
      END
      SUBROUTINE PICK(K, *, *)
      RETURN K
      END
