#pragma once

// What we call in flang 22's own runtime, which the program links.

#include <cstddef>
#include <cstdint>

#include "frontends/cuda_fortran/array_descriptor.h"

#pragma GCC visibility push(default)

extern "C" {

/// Allocates through the allocator that the descriptor names, for the bounds that it holds.
int _FortranAAllocatableAllocate(tenure::cuda_fortran::ArrayDescriptor& array, int64_t* stream,
                                 bool has_stat,
                                 const tenure::cuda_fortran::ArrayDescriptor* message,
                                 const char* file, int line,
                                 void* (*copy)(void*, const void*, size_t));
int _FortranAAllocatableDeallocate(tenure::cuda_fortran::ArrayDescriptor& array, bool has_stat,
                                   const tenure::cuda_fortran::ArrayDescriptor* message,
                                   const char* file, int line);
/// Closes the program's units, and exits.
[[noreturn]] void _FortranAExit(int status);

}  // extern "C"

namespace Fortran::runtime {

struct Allocator_t {
  void* (*allocate)(size_t bytes, int64_t* stream);
  void (*free)(void* address);
};

/// The slots are 1 pinned, 2 device, 3 managed and 4 unified.
struct AllocatorRegistry {
  void Register(int slot, Allocator_t allocator);
};
extern AllocatorRegistry allocatorRegistry;

}  // namespace Fortran::runtime

#pragma GCC visibility pop
