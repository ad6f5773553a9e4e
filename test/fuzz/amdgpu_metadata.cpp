#include "common/image/amdgpu_metadata.h"

#include "fuzz.h"

using namespace tenure;

void fuzz(Bytes input) {
  const auto kernels = parse_amdgpu_metadata(input);
  if (!is_accepted(kernels))
    return;
  // The plugin writes each argument where this says.
  for (const AmdgpuKernelMetadata& kernel : *kernels)
    for (const AmdgpuArgument& argument : kernel.arguments)
      if (uint64_t{argument.offset} + argument.size > kernel.argument_bytes)
        std::abort();
}
