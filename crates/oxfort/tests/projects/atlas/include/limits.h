#define CELLS 64
#define SQUARE(x) ((x) * (x))
#define COUNT_STEP steps = steps + 1
