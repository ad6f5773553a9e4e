// Launches, and what can be asked about a kernel.

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/base/kernel_names.h"
#include "sim/cudart/registry.h"

using namespace tenure::sim::cudart;

namespace {

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  int value = 0;
  check(cuFuncGetAttribute(&value, attribute, function));
  return value;
}

int most_shared_bytes(CUfunction function) {
  return attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

void launch_kernel(const void* kernel, const cudaLaunchConfig_st& launch, void** arguments) {
  const CUfunction function = registry().function_of(kernel);
  const auto [grid, block, shared_bytes, stream, attributes, attribute_count] = launch;
  auto status = static_cast<cudaError_t>(cuLaunchKernel(
      function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
      std::min<size_t>(shared_bytes, UINT32_MAX), meant(stream), arguments, nullptr));
  if (status == cudaSuccess)
    return;
  if (status == cudaErrorInvalidValue &&
      std::cmp_less_equal(shared_bytes, most_shared_bytes(function)))
    status = cudaErrorInvalidConfiguration;
  throw Failure{status, fmt::format("the launch of {} with <<<({}, {}, {}), ({}, {}, {}), {}>>>",
                                    tenure::describe_kernel(registry().name_of(kernel)), grid.x,
                                    grid.y, grid.z, block.x, block.y, block.z, shared_bytes)};
}

/// The others are hints.
void refuse_if_lacking(const cudaLaunchAttribute_st& attribute) {
  const unsigned* const value = attribute.val;
  if (attribute.id == cudaLaunchAttributeCooperative && value[0] != 0)
    lack("cooperative launches");
  if (attribute.id == cudaLaunchAttributeClusterDimension && value[0] * value[1] * value[2] > 1)
    lack("clusters of blocks");
  if (attribute.id == cudaLaunchAttributeProgrammaticEvent ||
      attribute.id > cudaLaunchAttributeMemSyncDomain)
    lack(fmt::format("the launch attribute {}", +attribute.id).c_str());
}

int resident_blocks(CUfunction function, int threads, size_t shared_bytes) {
  int blocks = 0;
  check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes));
  return blocks;
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return serve("a launch",
               [&] { launch_kernel(kernel, {grid, block, shared_bytes, stream}, arguments); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_st* launch, const void* kernel,
                                void** arguments) {
  return serve(__func__, [&] {
    require(launch != nullptr);
    std::ranges::for_each(std::span(launch->attrs, launch->numAttrs), refuse_if_lacking);
    launch_kernel(kernel, *launch, arguments);
  });
}

/// A kernel's handle is the address of its stand-in, so every function takes either.
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return serve(__func__,
               [&] { give(handle, static_cast<cudaKernel_t>(const_cast<void*>(kernel))); });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return serve(__func__, [&] { give(function, registry().function_of(kernel)); });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return serve(__func__, [&] {
    require(registry().name_of(kernel) != nullptr, cudaErrorInvalidDeviceFunction);
    give(name, registry().name_of(kernel));
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return serve(__func__, [&] {
    const CUfunction function = registry().function_of(kernel);
    const auto bytes = [&](CUfunction_attribute attribute) {
      return static_cast<size_t>(attribute_of(function, attribute));
    };
    give(attributes,
         {.sharedSizeBytes = bytes(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          .constSizeBytes = bytes(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
          .localSizeBytes = bytes(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          .maxThreadsPerBlock = attribute_of(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .numRegs = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
          .ptxVersion = attribute_of(function, CU_FUNC_ATTRIBUTE_PTX_VERSION),
          .binaryVersion = attribute_of(function, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
          .maxDynamicSharedSizeBytes = most_shared_bytes(function),
          .preferredShmemCarveout = -1});
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return serve(__func__, [&] {
    const CUfunction function = registry().function_of(kernel);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
      return check(
          cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, value));
    if (attribute > cudaFuncAttributePreferredSharedMemoryCarveout)
      lack("clusters of blocks");
    require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 &&
            value <= 100);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return serve(__func__, [&] {
    give(blocks, resident_blocks(registry().function_of(kernel), threads, shared_bytes));
  });
}

/// The one flag is about a cache.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* kernel,
                                                      int blocks, int threads) {
  return serve(__func__, [&] {
    const CUfunction function = registry().function_of(kernel);
    const auto fits = [&](int bytes) {
      return resident_blocks(function, threads, bytes) >= blocks;
    };
    require(blocks > 0 && fits(0));
    const auto sizes = std::views::iota(0, most_shared_bytes(function) + 1);
    give(shared_bytes, *std::ranges::prev(std::ranges::partition_point(sizes, fits)));
  });
}
