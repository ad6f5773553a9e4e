// A plain build cannot show that `critical` fails to order teams, and says so.
// RUN: %compile -gline-tables-only && tenure check --show-excused -- %t 2>&1 | FileCheck %s
// CHECK: the rule `hidden-lock` excuses it
// CHECK: no errors, no warnings, {{[0-9]+}} excused

int main(void) {
  int total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int i = 0; i < 24; ++i) {
#pragma omp critical
    total += i;
  }
  return total == 0;
}
