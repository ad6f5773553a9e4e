#pragma once

// The functions that nvcc and clang call from the code that they generate.

#include "sim/cudart/types.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
#pragma GCC visibility push(default)
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** image);
void __cudaUnregisterFatBinary(void** image);
// The arguments that come after these are not needed.
void __cudaRegisterFunction(void** image, const char* stand_in, char* /*unused*/, const char* name);
void __cudaRegisterVar(void** image, char* stand_in, char* /*unused*/, const char* name);
void __cudaRegisterManagedVar(void** image, void** pointer, char* /*unused*/, const char* name);
/// Comes before the host's first use of a managed variable.
char __cudaInitModule(void** image);

/// `<<<...>>>` pushes, and the kernel's stand-in pops.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* handle, const void* kernel);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream);

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
