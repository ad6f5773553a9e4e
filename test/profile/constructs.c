// The timeline names variables and constructs, and DevTools' trace engine reads it so.
// REQUIRES: runtime
// RUN: cp %s '%t;1.c' && %cc -gline-tables-only '%t;1.c' -o %t && env TENURE_PROFILE=%t.json %run %t
// RUN: node %S/Inputs/read_timeline.mjs %{cache}/trace-engine/node_modules/@paulirish/trace_engine %t.json \
// RUN:   | FileCheck %s

int main(void) {
  static int weights[100];
  // CHECK-DAG: span [constructs, thread {{.*}}] target {"device":0,"location":"{{.*}};1.c:[[@LINE+6]]"}
  // CHECK-DAG: copy to device {"bytes":400,"variable":"weights","construct":"target","location":"{{.*}};1.c:[[@LINE+5]]"}
  // CHECK-DAG: arrow target -> copy to device
  // CHECK-DAG: arrow target -> main:[[@LINE+3]]
  // CHECK-DAG: counter memory in use on {{.*}} device 0: 400
  // CHECK-DAG: counter memory in use on {{.*}} device 0: 0
#pragma omp target map(weights)
  weights[0] = 1;
  return weights[0] != 1;
}
