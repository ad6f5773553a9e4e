#include "sim/cudart/compiler_calls.h"

#include <array>

#include "sim/cudart/registry.h"

using namespace tenure::sim::cudart;

namespace {

/// As the toolkit's fatbinary_section.h describes it.
struct Wrapper {
  static constexpr int kLinkedVersion = 2;

  int magic;
  int version;
  const void* fat_binary;
  const void* const* parts;  ///< Of a linked one. A null ends them.
};

Registry::Image& image_of(void** handle) { return *reinterpret_cast<Registry::Image*>(handle); }

/// The arguments of a launch may launch kernels themselves. It has no destructor, since exit
/// handlers use it.
struct PendingLaunches {
  std::array<cudaLaunchConfig_st, 16> entries;
  size_t depth;
};
thread_local constinit PendingLaunches pending{};

}  // namespace

void** __cudaRegisterFatBinary(void* wrapper) {
  const Wrapper& given = *static_cast<const Wrapper*>(wrapper);
  size_t parts = 0;
  while (given.version == Wrapper::kLinkedVersion && given.parts[parts] != nullptr)
    ++parts;
  return reinterpret_cast<void**>(&registry().add_image({given.fat_binary, {given.parts, parts}}));
}

void __cudaRegisterFatBinaryEnd(void** /*image*/) {}

void __cudaUnregisterFatBinary(void** image) { registry().remove_image(image_of(image)); }

void __cudaRegisterFunction(void** image, const char* stand_in, char*, const char* name) {
  registry().add_symbol(image_of(image), stand_in, name);
}

void __cudaRegisterVar(void** image, char* stand_in, char*, const char* name) {
  registry().add_symbol(image_of(image), stand_in, name);
}

void __cudaRegisterManagedVar(void** image, void** pointer, char*, const char* name) {
  registry().add_managed_variable(image_of(image), pointer, name);
}

char __cudaInitModule(void** image) {
  const cudaError_t status =
      serve("the first use of a __managed__ variable", [&] { registry().load(image_of(image)); });
  return status == cudaSuccess ? 1 : 0;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  return serve("a launch", [&] {
    require(pending.depth < pending.entries.size(), cudaErrorInvalidConfiguration);
    pending.entries[pending.depth++] = {grid, block, shared_bytes, stream};
  });
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  return serve("a launch", [&] {
    require(pending.depth != 0, cudaErrorMissingConfiguration);
    const cudaLaunchConfig_st& launch = pending.entries[--pending.depth];
    *grid = launch.gridDim;
    *block = launch.blockDim;
    *shared_bytes = launch.dynamicSmemBytes;
    *stream = launch.stream;
  });
}

cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return cudaGetKernel(handle, kernel);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
