/* A small offloading library. */
int offload(void) {
  int ran = 0;
#pragma omp target map(from : ran)
  ran = 1;
  return ran;
}
