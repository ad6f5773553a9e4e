// `tenure check` stands in front of malloc, as a sanitizer does.
// UNSUPPORTED: sanitized
// RUN: %lower 19 %s %t.19 && %run mlir-cpu-runner-19 %t.19 --shared-libs=%{mlir-library} | FileCheck %s
// RUN: %lower 22 %s %t.22 && %run mlir-runner-22 %t.22 --shared-libs=%{mlir-library} | FileCheck %s
// RUN: %launch --profile %t.json -- mlir-runner-22 %t.22 --shared-libs=%{mlir-library}
// RUN: grep -E '"name": ?"scale"' %t.json
// As bitcode, through the JIT.
// RUN: %lower 22 %s %t.22 llvm && %run mlir-runner-22 %t.22 --shared-libs=%{mlir-library} | FileCheck %s
// Checked: as it is, with all threads on one element, and without the copy to the device.
// DEFINE: %{check} = tenure check -- mlir-runner-22 %t.22 --shared-libs=%{mlir-library}
// RUN: %lower 22 %s %t.22 && %{check} 2>&1 | FileCheck %s --check-prefix=CLEAN
// RUN: sed 's/addi [%]o, [%]t/divui %%t, %%w/' %s > %t.mlir && %lower 22 %t.mlir %t.22
// RUN: not %{check} 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: sed 's/gpu.memcpy async ..t1.*/gpu.wait async [%%t1]/' %s > %t.mlir && %lower 22 %t.mlir %t.22
// RUN: not %{check} 2>&1 | FileCheck %s --check-prefix=UNSET
// CLEAN: checked 1 kernel: no errors, no warnings
// RACE: error: race: two {{threads|teams}}
// UNSET: error: uninitialized:
// CHECK: 2.400000e+01
//
// out[i] = k * in[i] + bias, on 2 blocks of 4 threads. Prints out[7] (expect 24).
// The mixed scalar types make padding in the kernel argument block visible.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%bias: i8, %buf: memref<8xf32>, %k: f32) kernel {
      %t = gpu.thread_id x
      %b = gpu.block_id x
      %w = gpu.block_dim x
      %o = arith.muli %b, %w : index
      %i = arith.addi %o, %t : index
      %v = memref.load %buf[%i] : memref<8xf32>
      %m = arith.mulf %v, %k : f32
      %f = arith.sitofp %bias : i8 to f32
      %r = arith.addf %m, %f : f32
      memref.store %r, %buf[%i] : memref<8xf32>
      gpu.return
    }
  }
  func.func @main() -> f32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c8 = arith.constant 8 : index
    %k = arith.constant 3.0 : f32
    %bias = arith.constant 3 : i8
    %host = memref.alloc() : memref<8xf32>
    scf.for %i = %c0 to %c8 step %c1 {
      %n = arith.index_cast %i : index to i32
      %x = arith.sitofp %n : i32 to f32
      memref.store %x, %host[%i] : memref<8xf32>
    }
    %t0 = gpu.wait async
    %dev, %t1 = gpu.alloc async [%t0] () : memref<8xf32>
    %t2 = gpu.memcpy async [%t1] %dev, %host : memref<8xf32>, memref<8xf32>
    %t3 = gpu.launch_func async [%t2] @kernels::@scale
        blocks in (%c2, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%bias : i8, %dev : memref<8xf32>, %k : f32)
    %t4 = gpu.memcpy async [%t3] %host, %dev : memref<8xf32>, memref<8xf32>
    %t5 = gpu.dealloc async [%t4] %dev : memref<8xf32>
    gpu.wait [%t5]
    %last = memref.load %host[%c7] : memref<8xf32>
    memref.dealloc %host : memref<8xf32>
    return %last : f32
  }
}
