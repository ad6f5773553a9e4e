// The options of `tenure check`, its files and its exit status.
// REQUIRES: nvidia
// RUN: %compile -gline-tables-only
// DEFINE: %{list} = %{python} %S/Inputs/list_findings.py

// With no finding the file is emptied, and the status is the program's.
// RUN: echo old > %t.jsonl
// RUN: tenure check --findings %t.jsonl -- %t 2>&1 | FileCheck %s --check-prefix=CLEAN
// RUN: count 0 < %t.jsonl
// RUN: tenure check -- %t race fail; test $? = 7
// RUN: tenure check -- %t race; test $? = 1
// CLEAN: tenure: checked 1 kernel: no errors, no warnings

// RUN: tenure check -- %t leak
// RUN: not tenure check --strict -- %t leak
// RUN: not env TENURE_STRICT=Yes tenure check -- %t leak
// RUN: tenure check --strict --skip "Race, LEAK" -- %t race leak
// RUN: tenure check --only stale --only leak --findings %t.jsonl -- %t race leak
// RUN: %{list} %t.jsonl | FileCheck %s --check-prefix=LEAK --implicit-check-not=race
// RUN: not tenure check --only rice -- %t 2>&1 | FileCheck %s --check-prefix=KIND
// LEAK: leak warning values
// KIND: error: --only: there is no kind of finding "rice": the kinds are race, uninitialized,

// RUN: printf '\xef\xbb\xbf# known\r\n\r\nRace  tot*  # ours\r\nleak options.c\r\n' > %t.known
// RUN: tenure check --strict --suppress %t.known -- %t race leak 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SUPPRESSED
// RUN: echo 'race add_up' > %t.known
// RUN: env TENURE_SUPPRESS=%t.known tenure check -- %t race
// RUN: echo 'race values' > %t.known
// RUN: not tenure check --suppress %t.known -- %t race
// RUN: printf '\nrace\n' > %t.known
// RUN: not tenure check --suppress %t.known -- %t 2>&1 | FileCheck %s --check-prefix=RULE
// SUPPRESSED: no errors, no warnings, 2 suppressed
// RULE: .known:2: "race" needs a pattern

// The processes of a script share the files. Their counts add up.
// RUN: not tenure check --findings %t.jsonl --sarif %t.sarif -- sh -c '%t race; %t race leak'
// RUN: count 2 < %t.jsonl
// RUN: FileCheck %s --check-prefix=SARIF < %t.sarif
// SARIF: "version": "2.1.0"
// SARIF: "ruleId": "race"
// SARIF: "level": "error"
// SARIF: "uri": "{{.*}}options.c"
// SARIF: "startLine": {{[0-9]+}}
// SARIF: "occurrenceCount": 124
// SARIF: "ruleId": "leak"

// The variables alone do it too, and a finding is filed even if the program then dies.
// RUN: rm %t.jsonl
// RUN: not --crash env TENURE_CHECKS=1 TENURE_FINDINGS=%t.jsonl %launch -- %t race abort
// RUN: %{list} %t.jsonl | FileCheck %s --check-prefix=RACE
// RACE: race error total

// LLVM's runtime gives no names.
// RUN: not tenure check --stock --findings %t.jsonl -- %t race
// RUN: %{list} %t.jsonl | FileCheck %s --check-prefix=STOCK
// STOCK: race error - {{[0-9]+}}

// RUN: %{python} %S/Inputs/on_terminal.py env TERM=xterm tenure check -- %t race \
// RUN:   | FileCheck %s --check-prefix=COLOUR
// RUN: %{python} %S/Inputs/on_terminal.py env TERM=xterm NO_COLOR=1 tenure check -- %t race \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not=x1b
// COLOUR: \x1b[1;31merror:
// PLAIN: error: race

// RUN: %{python} %S/Inputs/on_terminal.py env TERM=xterm TENURE_SIM_THREADS=1 \
// RUN:   tenure check -- %t slow | FileCheck %s --check-prefix=PROGRESS
// PROGRESS: tenure: checking the target region in dawdle at line {{[0-9]+}}: team 2 of 2
// PROGRESS-SAME: \r\x1b[K{{.*}}checked 2 kernels

#include <omp.h>
#include <stdlib.h>
#include <string.h>

static int values[64];

static void add_up(int threads) {
  int total = 0;
#pragma omp target parallel num_threads(threads) map(total)
  total += 1;
}

static void dawdle(void) {
#pragma omp target teams num_teams(2)
  for (const double end = omp_get_wtime() + 1.1; omp_get_team_num() == 0 && omp_get_wtime() < end;)
    ;
}

int main(int argc, char** argv) {
  add_up(argc > 1 && strcmp(argv[1], "race") == 0 ? 64 : 1);
  const char* const last = argv[argc - 1];
  if (strcmp(last, "leak") == 0) {
#pragma omp target enter data map(to : values)
  }
  if (strcmp(last, "slow") == 0)
    dawdle();
  if (strcmp(last, "abort") == 0)
    abort();
  return strcmp(last, "fail") == 0 ? 7 : 0;
}
