void report(double side);

int main(void) { report(3); }
