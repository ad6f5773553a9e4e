// The report counts instructions: each volatile addition takes a load, an addition and a store,
// and a few more for its loop.
// REQUIRES: gpu
// RUN: %compile -O2 && rm -f %t.json
// RUN: for trips in 1024 2048 3072; do %launch --sim-report %t.json %t $trips; done
// RUN: %{python} -c "import json; lines = open('%t.json'); \
// RUN:   a, b, c = (json.loads(line)['instructions'] for line in lines); \
// RUN:   assert 3 * 1024 <= b - a == c - b < 16 * 1024, (a, b, c)"

#include <stdlib.h>

int main(int argc, char** argv) {
  const long trips = strtol(argv[argc - 1], NULL, 10);
  int sum = 0;
#pragma omp target map(sum)
  for (int i = 0; i < trips; ++i)
    *(volatile int*)&sum += i;
}
