! flags: -std=legacy
C     COMMON, EQUIVALENCE, DATA and BLOCK DATA.
      PROGRAM STORE
      INTEGER A(2,3), B(4), TAIL(3), BIG(100000)
      CHARACTER*6 WORD
      CHARACTER*2 PAIRS(3)
      COMMON /SHARED/ I, J, K
      EQUIVALENCE (A(1,2), B(1)), (TAIL(1), J), (WORD, PAIRS)
      DATA ((A(M,N), N=1,3), M=1,2) /1, 2, 3, 3*9/
      DATA WORD(1:2), WORD(5:) /'AB', 'YZW'/, PAIRS(2) /'M'/
      DATA BIG /99999*7, 8/, IHOLL /4HTEXT/
      IF (B(1) .NE. 2 .OR. B(2) .NE. 9 .OR. B(3) .NE. 3) ERROR STOP 1
      IF (WORD .NE. 'ABM YZ') ERROR STOP 2
      IF (BIG(99999) .NE. 7 .OR. BIG(100000) .NE. 8) ERROR STOP 3
      IF (I .NE. 10 .OR. TAIL(2) .NE. 30) ERROR STOP 4
      IF (TAIL(3) .NE. 40) ERROR STOP 5
      IF (IHOLL .NE. TRANSFER('TEXT', 0)) ERROR STOP 6
      END
      BLOCK DATA
      COMMON /SHARED/ L(4)
      DATA L /10, 20, 30, 40/
      END
