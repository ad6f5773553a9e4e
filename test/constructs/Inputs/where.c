// Prints where a region runs, on the device that the argument numbers.

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const int device = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
  int is_host = 1;
#pragma omp target map(from : is_host) device(device)
  is_host = omp_is_initial_device();
  printf("ran on the %s\n", is_host ? "host" : "GPU");
}
