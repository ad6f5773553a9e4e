/* An offloading shared library for dlcycle.c. */
#pragma omp declare target
int lib_calls = 0;
#pragma omp end declare target

/* Returns x + 1, computed on the device (-1 if it ran on the host).
 * *calls is how often the device's copy of the library has been called. */
int lib_increment(int x, int* calls) {
  int fell_back = 0, n = 0;
#pragma omp target map(tofrom : x, n) map(to : fell_back)
  {
    x++, n = ++lib_calls, fell_back = 1;
  }
  *calls = n;
  return fell_back ? -1 : x;
}
