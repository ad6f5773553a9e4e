#pragma once

// The libomptarget that calls the entry points, and decides their shapes. Thread-safe.

#include "common/base/error.h"
#include "common/openmp/llvm_version.h"

namespace tenure::rtl {

using openmp::LlvmVersion;

/// Learns the caller from a return address in its first call, and refuses one that it does not
/// know.
Status identify_caller(const void* return_address);

/// It is the newest until the caller is known.
LlvmVersion stock_version();

/// The flags of the program's `requires` directives.
void set_requirements(int64_t flags);
bool requires_unified_shared_memory();

/// Makes the stock libomptarget forget that the variable at `host_address` is mapped.
void forget_mapping(const void* host_address, int device_number);

}  // namespace tenure::rtl
