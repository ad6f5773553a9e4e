#pragma omp declare target
static int factor = 2;
int scaled(int value) { return factor * value; }
#pragma omp end declare target
