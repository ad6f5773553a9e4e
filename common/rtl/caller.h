#pragma once

// Who is calling the entry points: a stock libomptarget, which decides their shapes, or a program
// that came through the extension entry. Thread-safe.

#include <optional>
#include <string_view>

#include "common/base/error.h"
#include "common/openmp/llvm_version.h"

namespace tenure::rtl {

using openmp::LlvmVersion;

/// The version of a libomptarget that loads plugins, from its soname.
std::optional<LlvmVersion> version_of_soname(std::string_view soname);

/// Learns the caller from a return address in its first call, and refuses one that it does not
/// know.
Status identify_caller(const void* return_address);
void note_extension_caller();

/// Unset unless a stock libomptarget is calling.
std::optional<LlvmVersion> stock_version();

/// The flags of the program's `requires` directives.
void set_requirements(int64_t flags);
bool requires_unified_shared_memory();

/// Makes the stock libomptarget forget that the variable at `host_address` is mapped.
void forget_mapping(const void* host_address, int device_number);

}  // namespace tenure::rtl
