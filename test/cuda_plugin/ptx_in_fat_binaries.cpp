// The software GPU takes PTX from a fat binary, however NVIDIA's tools compress it.
// REQUIRES: clang-16
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: c++ -std=c++20 -I%{source} -I%S/../constructs/Inputs %s -o load
// RUN: printf '.version 7.0\n.target sm_75\n.address_size 64\n.visible .global .u32 x = 42;' >x.ptx
// RUN: %{cache}/cuda-12/bin/ptxas -arch=sm_90 x.ptx -o x.cubin
// RUN: images="-64 --image3=kind=elf,sm=90,file=x.cubin --image3=kind=ptx,sm=75,file=x.ptx"
// RUN: %{cache}/cuda/bin/fatbinary --create=plain --compress=false $images
// RUN: %{cache}/cuda/bin/fatbinary --create=zstd --compress-all $images
// RUN: %{cache}/cuda-12/bin/fatbinary --create=lz4 --compress-all $images
// RUN: %launch ./load plain && %launch ./load zstd && %launch ./load lz4
// RUN: env TENURE_SIM_NVIDIA_ARCH=sm_70 not %launch ./load lz4 2>&1 | FileCheck %s
// CHECK: the fat binary has no image for sm_70, but only for [{{.*}}compute_75

#include <cstdio>

#include "Inputs/driver.h"

int main(int, char** argv) {
  alignas(8) static char image[1 << 16];
  std::FILE* const file = std::fopen(argv[1], "rb");
  EXPECT(file != nullptr);
  EXPECT(std::fread(image, 1, sizeof image, file) != 0);

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUdeviceptr address = 0;
  int value = 0;
  DRIVER(cuInit, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuModuleLoadDataEx, &module, image, 0, nullptr, nullptr);
  DRIVER(cuModuleGetGlobal_v2, &address, nullptr, module, "x");
  DRIVER(cuMemcpyDtoH_v2, &value, address, sizeof value);
  EXPECT_EQ(value, 42);
}
