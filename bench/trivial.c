/* One tiny region, for the time from start to exit. Exit 1: wrong result, or it ran on the host. */
int main(void) {
  int x = 41, fell_back = 0;
#pragma omp target map(tofrom : x) map(to : fell_back)
  x++, fell_back = 1;
  return x != 42 || fell_back;
}
