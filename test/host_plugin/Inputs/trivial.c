/* One tiny region, for start-to-exit time. Exit 1: wrong result, 3: ran on the host. */
int main(void) {
  int x = 41, fell_back = 0;
#pragma omp target map(tofrom : x) map(to : fell_back)
  {
    x++, fell_back = 1;
  }
  return x != 42 ? 1 : fell_back ? 3 : 0;
}
