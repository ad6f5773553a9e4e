// Races that the compiler has moved to a directive's line, or has made itself.
// RUN: %compile -gline-tables-only
// RUN: not tenure check --show-excused -- %t 2>&1 | FileCheck %s

enum { N = 100 };

int main(void) {
  double sum = 0;
#pragma omp target teams distribute num_teams(4) reduction(+ : sum)
  for (int row = 0; row < 8; ++row) {
#pragma omp parallel for
    for (int column = 0; column < N; ++column)
      sum += row * column;
  }
  // CHECK: error: race: two threads update
  // CHECK: try: add reduction

  int last = -1;
#pragma omp target teams distribute parallel for lastprivate(last) map(last)
  for (int i = 0; i < N; ++i)
    last = i;
  // In a plain build for AMD, those stores might be atomic.
  // CHECK: {{error|excused}}: race: two threads write last
  // CHECK: {{try: clang has every thread copy its own value back for lastprivate|`hidden-atomic`}}
}
