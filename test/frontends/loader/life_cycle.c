// Constructors, arguments, the environment, destructors and the status, in each protocol.
// RUN: %gpu-cc %s -o %t.image && %gpu-cc -DRPC_PROTOCOL=22 -DOLD_END %s -o %t.22.image
// RUN: env GREETING=hi %run --status 4 %load %t.image "two words" --threads -- 2>%t.err \
// RUN:   | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=STDERR --match-full-lines <%t.err
// RUN: env GREETING=hi %run --status 104 %load -- %t.22.image "two words" --threads -- \
// RUN:   | FileCheck %s --match-full-lines
// RUN: %gpu-cc -DRPC_PROTOCOL=23 %s -o %t.23.image
// RUN: env GREETING=hi %run --status 4 %load %t.23.image "two words" --threads -- \
// RUN:   | FileCheck %s --match-full-lines
// CHECK: first constructor
// CHECK-NEXT: second constructor
// CHECK-NEXT: {{.*}}.image
// CHECK-NEXT: two words
// CHECK-NEXT: --threads
// CHECK-NEXT: --
// CHECK-NEXT: GREETING=hi
// CHECK-NEXT: one line in pieces
// CHECK-NEXT: 1 2.5 three, 4 (null) %n
// CHECK-NEXT: first destructor
// CHECK-NEXT: second destructor
// STDERR: to stderr

#include "../Inputs/start.h"

__attribute__((constructor(1000))) static void second(void) { rpc_puts("second constructor"); }
__attribute__((constructor(200))) static void first(void) { rpc_puts("first constructor"); }
__attribute__((destructor(200))) static void last(void) { rpc_puts("second destructor"); }
__attribute__((destructor(1000))) static void early(void) { rpc_puts("first destructor"); }

static int run(int argc, char** argv, char** envp) {
  for (; *argv; ++argv)
    rpc_puts(*argv);
  for (; *envp; ++envp)
    if (starts_with(*envp, "GREETING="))
      rpc_puts(*envp);
  const int wrote_all = rpc_write_to(TO_STDOUT, 0, "one line ") == 9 &&
                        rpc_write_to(TO_STDOUT, 0, "") == 0 &&
                        rpc_write_to(TO_STREAM, 2, "in pieces\n") == 10 &&
                        rpc_write_to(TO_STDERR, 0, "to stderr\n") == 10;
  const int wrote_to_no_file = rpc_write_to(TO_STREAM, 0x1000, "lost") == 0;
  const struct {
    int one;
    double two;
    const char* three;
    int four;
    const char* none;
  } padded = {1, 2.5, "three", 4, 0};
  const int printed = rpc_print_to(PRINT_TO_STREAM, 2, "%d %Lg %s, %hhu %s %n\n", &padded) == 25;
  return wrote_all && wrote_to_no_file && printed ? argc : 99;
}
