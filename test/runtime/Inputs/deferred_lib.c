// What offload_lib.c offers, by `nowait`. Under Python, its libomp is outside the global scope.

int lib_increment(int x, int* calls) {
  static int count;
#pragma omp target nowait map(x) depend(out : x)
  ++x;
#pragma omp task shared(count) depend(in : x)
  ++count;
#pragma omp taskwait
  *calls = count;
  return x;
}
