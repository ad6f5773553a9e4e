// SARIF fits its schema, and what GitHub asks beyond that.
// REQUIRES: nvidia
// DEFINE: %{read} = node %S/Inputs/read_sarif.cjs %{cache}/sarif-schema
// RUN: rm -rf %t.d && mkdir -p %t.d/.git '%t.d/src é' %t.d/build && cd %t.d/build
// RUN: source='%t.d/src é/a.c' && cp %s "$source"

// Paths start at the repository's root, though the program runs in a folder below it.
// RUN: %cc -gline-tables-only "$source" -o named
// RUN: not tenure check --sarif first.sarif -- ./named && %{read} first.sarif > first.txt
// RUN: FileCheck %s < first.txt

// A fingerprint stays when its line moves.
// RUN: (echo; echo; cat %s) > "$source" && %cc -gline-tables-only "$source" -o named
// RUN: not tenure check --sarif moved.sarif -- ./named && %{read} moved.sarif > moved.txt
// RUN: not cmp first.txt moved.txt && diff <(cut -d' ' -f4 first.txt) <(cut -d' ' -f4 moved.txt)

// A finding with no place in the source is put at the program.
// RUN: %offload-cc %{clang} gfx90a -g0 %s -o nameless
// RUN: not tenure check --sarif nameless.sarif -- ./nameless
// RUN: %{read} nameless.sarif | FileCheck %s --check-prefix=NAMELESS
// NAMELESS: race build/nameless 1

int main(void) {
  int total = 0;
#pragma omp target parallel num_threads(64) map(total)
  total += 1;
  // CHECK: race src%20%C3%A9/a.c [[@LINE-1]] [[PRINT:[0-9a-f]+]]:1
#pragma omp target parallel num_threads(64) map(total)
  total += 1;
  // CHECK: race src%20%C3%A9/a.c [[@LINE-1]] [[PRINT]]:2
}
