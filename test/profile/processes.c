// A long run is written in batches, a forked child gets a file of its own, and a crash leaves JSON.
// libomp 16 fails an assertion when a child exits.
// REQUIRES: host && !clang-16
// RUN: %compile && rm -rf %t.d && mkdir %t.d
// RUN: %launch --profile %t.d/run.json -- %t fork
// RUN: %{python} %S/Inputs/timeline.py %t.d/run.json | FileCheck %s --check-prefix=PARENT
// RUN: %{python} %S/Inputs/timeline.py %t.d/run.*.json | FileCheck %s --check-prefix=CHILD
// RUN: not --crash %launch --profile %t.d/run.json -- %t abort
// RUN: %{python} %S/Inputs/timeline.py %t.d/run.json | FileCheck %s --check-prefix=CRASH
// PARENT: {{^}}5000 x 'repeat:
// CHILD: {{^}}7 x 'repeat:
// CRASH: {{^[1-4][0-9][0-9][0-9]}} x 'repeat:

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void repeat(int count) {
  for (int i = 0; i < count; ++i) {
#pragma omp target
    {
    }
  }
}

int main(int argc, char** argv) {
  repeat(5000);
  if (strcmp(argv[argc - 1], "abort") == 0)
    abort();
  if (fork() == 0) {
    repeat(7);
    return 0;
  }
  int status = 0;
  wait(&status);
  return status != 0;
}
