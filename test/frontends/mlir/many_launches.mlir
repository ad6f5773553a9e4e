// MLIR 19 loads the image, makes a stream and drops both around each of these launches.
// RUN: %lower 19 %s %t.19
// RUN: env TENURE_LEAKS=1 %run mlir-cpu-runner-19 %t.19 --shared-libs=%{mlir-library} --entry-point-result=i32 2>%t.ledger | FileCheck %s
// RUN: FileCheck %s --check-prefix=LEDGER <%t.ledger
// CHECK: {{^}}10000{{$}}
// LEDGER: 10000 launches, 0 live
// LEDGER-NOT: {{[0-9][0-9]$}}
// LEDGER: module 1 1
// LEDGER-NOT: {{[0-9][0-9]$}}
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @increment(%counter: memref<i32>) kernel {
      %one = arith.constant 1 : i32
      %old = memref.load %counter[] : memref<i32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %counter[] : memref<i32>
      gpu.return
    }
  }
  func.func @main() -> i32 {
    %zero = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %launches = arith.constant 10000 : index
    %counter = gpu.alloc host_shared () : memref<i32>
    memref.store %zero, %counter[] : memref<i32>
    scf.for %i = %c0 to %launches step %c1 {
      gpu.launch_func @kernels::@increment blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
          args(%counter : memref<i32>)
    }
    %result = memref.load %counter[] : memref<i32>
    %t0 = gpu.wait async
    %t1 = gpu.dealloc async [%t0] %counter : memref<i32>
    gpu.wait [%t1]
    return %result : i32
  }
}
