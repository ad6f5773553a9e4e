// RUN: %lower 19 %s %t.19 && %lower 22 %s %t.22
// RUN: env TENURE_LEAKS=1 %run --leftovers mlir-cpu-runner-19 %t.19 --shared-libs=%{mlir-library} --entry-point-result=i32 2>&1 | FileCheck %s
// RUN: env TENURE_LEAKS=1 %run --leftovers mlir-runner-22 %t.22 --shared-libs=%{mlir-library} --entry-point-result=i32 2>&1 | FileCheck %s
// CHECK-NOT: error
// CHECK-DAG: {{^}}307{{$}}
// CHECK-DAG: plugin: 2 launches, 0 live
// The generated code never destroys the two streams that it joins.
// CHECK-DAG: stream on device 0 (2 times)
//
// Touches the remaining entry points: device choice, host registration, shared allocation,
// both memsets, a two-stream join, synchronous launches (one with no arguments).
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @nothing() kernel { gpu.return }
    gpu.func @mark(%buf: memref<4xi32>) kernel {
      %t = gpu.thread_id x
      %v = arith.index_cast %t : index to i32
      memref.store %v, %buf[%t] : memref<4xi32>
      gpu.return
    }
  }
  func.func @main() -> i32 {
    %zero = arith.constant 0 : i32
    %smem = arith.constant 64 : i32
    %w = arith.constant 7 : i32
    %h = arith.constant 9 : i16
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    gpu.set_default_device %zero
    %host = memref.alloc() : memref<4xi32>
    %any = memref.cast %host : memref<4xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    gpu.launch_func @kernels::@mark blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        dynamic_shared_memory_size %smem args(%host : memref<4xi32>)
    gpu.launch_func @kernels::@nothing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.host_unregister %any : memref<*xi32>
    %shared = gpu.alloc host_shared () : memref<4xi32>
    %a0 = gpu.wait async
    %b0 = gpu.wait async
    %a1 = gpu.memset async [%a0] %shared, %w : memref<4xi32>, i32
    %half, %b1 = gpu.alloc async [%b0] () : memref<6xi16>
    %b2 = gpu.memset async [%b1] %half, %h : memref<6xi16>, i16
    %j0 = gpu.wait async [%a1, %b2]
    gpu.wait [%j0]
    %c3 = arith.constant 3 : index
    %hundred = arith.constant 100 : i32
    %marked = memref.load %host[%c3] : memref<4xi32>
    %filled = memref.load %shared[%c3] : memref<4xi32>
    %hundreds = arith.muli %marked, %hundred : i32
    %result = arith.addi %hundreds, %filled : i32
    %k0 = gpu.wait async
    %j1 = gpu.dealloc async [%k0] %half : memref<6xi16>
    %j2 = gpu.dealloc async [%j1] %shared : memref<4xi32>
    gpu.wait [%j2]
    memref.dealloc %host : memref<4xi32>
    return %result : i32
  }
}
