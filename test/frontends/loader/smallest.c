// A program with no RPC client gets no server. And what the command says to bad input.
// RUN: %gpu-cc %s -o %t
// RUN: env TENURE_DEBUG=image,launch %run --status 42 %load --print-resource-usage %t x 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=RPC
// CHECK: _start: 0 bytes of shared memory
// CHECK: launch: _start on {{.*}}: 1 blocks of 1 threads, 4 arguments
// RUN: %run --status 41 %load --profile %t.json %t && grep -E '"name": ?"_start"' %t.json
//
// As bitcode, and as a cubin.
// RUN: %gpu-cc -S -emit-llvm %s -o %t.ll && llvm-as-19 %t.ll -o %t.bc
// RUN: %run --status 41 %load %t.bc
// RUN: %if nvidia %{ %gpu-cc -gline-tables-only %s -o %t.ptx \
// RUN:   && %{cache}/cuda/bin/ptxas -arch=sm_80 -lineinfo %t.ptx -o %t.cubin \
// RUN:   && %run --status 41 %load %t.cubin %}
//
// RUN: %gpu-cc -D_start=other %s -o %t.other
// RUN: (not %load %t.other && not %load %t.absent && not %load %s && not %load /bin/sh \
// RUN:   && not %load --threads 5000 %t && not %load --blocks 0 %t && not %load --thread 1 %t \
// RUN:   && not %load) 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: the kernel _start is missing from the image
// BAD-NEXT: cannot open {{.*}}.absent
// BAD-NEXT: smallest.c: the image ({{.*}}) is neither
// BAD-NEXT: /bin/sh: the image is for x86-64, not for a GPU
// BAD-NEXT: a block of 5000 threads is more than the kernel's limit
// BAD-NEXT: --blocks{{.*}} not in range
// BAD-NEXT: tenure load has no option --thread
// BAD-NEXT: try: --threads
// BAD-NEXT: tenure load needs a program

#include "../Inputs/gpu.h"

static volatile int phase;
KERNEL void _begin(int argc, char** argv, char** envp) { phase = 40; }
KERNEL void _start(int argc, char** argv, char** envp, int* status) {
  __atomic_fetch_or(status, argv[argc] ? 1 : phase + argc, __ATOMIC_RELAXED);
}
KERNEL void _end(void) { phase = 0; }
