// `tenure check` outlives its command, and gives one verdict for all of the command's processes.
// REQUIRES: nvidia
// RUN: %compile -gline-tables-only
// DEFINE: %{once} = FileCheck %s --implicit-check-not=checked < %t.log --check-prefix

// However the program ends, a race fails the run, and its count is whole.
// RUN: for way in return _exit quick_exit exec child orphan; do \
// RUN:   tenure check --findings %t.jsonl -- %t $way 2> %t.log && exit 1; test $? = 1; \
// RUN:   %{once}=ONE; grep -q '"count":124' %t.jsonl; done
// ONE: tenure: checked 2 kernels: 1 error (1 race), no warnings

// Under a script, each process keeps its own status.
// RUN: not tenure check -- sh -c '%t return && %t _exit && echo done >&2' 2> %t.log; %{once}=TWO
// TWO: done
// TWO-NEXT: tenure: checked 4 kernels: 1 error (1 race), no warnings

// A checked run may be a part of another.
// RUN: not tenure check -- sh -c 'tenure check -- %t return 2> /dev/null; true' 2> %t.log
// RUN: %{once}=ONE

// RUN: rm -f %t.*.each && not tenure check --findings %t.%%p.each -- sh -c '%t return; %t return'
// RUN: cat %t.*.each | count 2

// A daemon is not waited for.
// RUN: timeout 20 tenure check -- sh -c 'setsid sleep 30 > /dev/null 2>&1 & echo $! > %t.pid; \
// RUN:   %t return' 2> %t.log || test $? = 1
// RUN: kill $(cat %t.pid) && %{once}=ONE

// A signal reaches the program, and one that ends it ends the command after the summary.
// RUN: not --crash tenure check -- %t terminated 2> %t.log; %{once}=SIGNAL
// SIGNAL: cut short by a signal: Terminated
// SIGNAL-NEXT: checked 2 kernels before the interruption: 1 error
// RUN: tenure check -- %t handler || test $? = 42

// RUN: tenure check -- %t.missing 2> %t.log || test $? = 127
// RUN: %{once}=MISSING
// MISSING: cannot run

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void race_twice(void) {
  int total = 0;
  for (int turn = 0; turn < 2; ++turn) {
#pragma omp target parallel num_threads(64) map(total)
    total += 1;
  }
}

static void leave(int signal) { _exit(signal == SIGUSR1 ? 42 : 0); }

int main(int argc, char** argv) {
  const char* const way = argv[argc - 1];
  if (strcmp(way, "child") == 0 || strcmp(way, "orphan") == 0) {
    if (fork() == 0) {
      usleep(100000);
      execl(argv[0], argv[0], "_exit", NULL);
    }
    if (strcmp(way, "child") == 0)
      wait(NULL);
    return 0;
  }
  race_twice();
  if (strcmp(way, "_exit") == 0)
    _exit(0);
  if (strcmp(way, "quick_exit") == 0)
    quick_exit(0);
  if (strcmp(way, "exec") == 0)
    execl("/bin/true", "true", NULL);
  if (strcmp(way, "return") == 0)
    return 0;
  signal(SIGUSR1, leave);
  kill(getppid(), strcmp(way, "handler") == 0 ? SIGUSR1 : SIGTERM);
  sleep(60);
}
