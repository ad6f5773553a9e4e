// A plain build cannot show that `critical` fails to order teams, and says so.
// RUN: %compile -gline-tables-only && tenure check --show-excused -- %t 2>&1 | FileCheck %s
// CHECK: the rule `hidden-lock` excuses it
// CHECK: no errors, no warnings, {{[0-9]+}} excused

// A checking build can, also from an object that was compiled without optimisation.
// RUN: %cc -gline-tables-only --check -O0 -c %s -o %t.o && %cc --check %t.o -o %t.checking
// RUN: not tenure check -- %t.checking 2>&1 | FileCheck %s --check-prefix=CHECKING
// CHECKING: error: race: two teams update total

int main(void) {
  int total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int i = 0; i < 24; ++i) {
#pragma omp critical
    total += i;
  }
  return total == 0;
}
