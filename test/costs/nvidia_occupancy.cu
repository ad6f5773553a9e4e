// The software GPU's residency is that of the toolkit's own calculator, and so is its reason.
// REQUIRES: nvidia
// RUN: c++ -xc++ -std=c++20 -I%{source} -isystem %{cache}/cuda/include %s %{source}/sim/cuda/model.cpp \
// RUN:   $(pkg-config --cflags fmt) -o %t
// RUN: %t | FileCheck %s
// CHECK: {{^}}0 of {{[1-9][0-9][0-9][0-9][0-9][0-9]}} differ

#include <cuda_occupancy.h>

#include <cstdio>

#include "sim/cuda/model.h"

using namespace tenure::sim::cuda;

static bool agree(const Model& model, int threads, int registers, size_t shared_bytes) {
  cudaOccDeviceProp device;
  device.computeMajor = model.architecture / 10;
  device.computeMinor = model.architecture % 10;
  device.maxThreadsPerBlock = kMostThreadsPerBlock;
  device.maxThreadsPerMultiprocessor = model.threads_per_multiprocessor;
  device.regsPerBlock = device.regsPerMultiprocessor = kRegistersPerMultiprocessor;
  device.warpSize = 32;
  device.sharedMemPerBlock = kSharedBytesPerBlock;
  device.sharedMemPerMultiprocessor = model.shared_bytes_per_multiprocessor;
  device.numSms = model.multiprocessors;
  device.sharedMemPerBlockOptin = model.most_shared_bytes_per_block;
  device.reservedSharedMemPerBlock = model.architecture >= 80 ? 1024 : 0;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = kMostThreadsPerBlock;
  kernel.numRegs = registers;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = model.most_shared_bytes_per_block;
  kernel.numBlockBarriers = 1;
  const cudaOccDeviceState state;
  cudaOccResult theirs{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &kernel, &state, threads,
                                              shared_bytes) != CUDA_OCC_SUCCESS)
    return false;

  const auto ours = model.resident_blocks(threads, registers, shared_bytes);
  const auto is_limit = [&](uint32_t blocks, unsigned factors) {
    return (blocks == ours.teams()) == ((theirs.limitingFactors & factors) != 0);
  };
  return static_cast<int>(ours.teams()) == theirs.activeBlocksPerMultiprocessor &&
         is_limit(ours.by_size, OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS) &&
         is_limit(ours.by_registers, OCC_LIMIT_REGISTERS) &&
         is_limit(ours.by_shared_memory, OCC_LIMIT_SHARED_MEMORY);
}

int main() {
  int cases = 0;
  int wrong = 0;
  for (const int architecture : {70, 75, 80, 86, 89, 90, 100, 120}) {
    // An older toolkit does not know the newest ones.
    if (architecture / 10 > __CUDA_OCC_MAJOR__)
      continue;
    const Model model = Model::of(architecture);
    for (int threads = 1; threads <= kMostThreadsPerBlock; threads += 31)
      for (int registers = 3; registers <= 255; registers += 7)
        for (int bytes = 0; bytes <= model.most_shared_bytes_per_block; bytes += 131 + bytes / 8)
          if (++cases; !agree(model, threads, registers, bytes) && ++wrong < 10)
            std::printf("sm_%d, %d threads, %d registers, %d bytes\n", architecture, threads,
                        registers, bytes);
  }
  std::printf("%d of %d differ\n", wrong, cases);
}
