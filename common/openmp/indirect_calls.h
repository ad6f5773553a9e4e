// Code in a kernel may call through a host pointer: to a function with the `indirect` clause, or
// from clang 23 to a vtable. It first asks __llvm_omp_indirect_call_lookup for the image's own.

#pragma once

#include <tenure/plugin_abi.h>

#include <vector>

#include "common/device/device.h"

namespace tenure::openmp {

struct IndirectCall {
  DeviceAddress on_host;
  DeviceAddress on_device;
};

/// The table for that function to search, in the order of the host's addresses.
Result<std::vector<IndirectCall>> read_indirect_calls(Device& device, Module& module,
                                                      std::span<const tgt_entry> entries);

/// A GPU image brings the function along. For an image on the host device it is look_up(), which
/// knows the image's table for as long as this lasts. Thread-safe.
class HostIndirectCalls {
 public:
  /// `calls` is not empty.
  explicit HostIndirectCalls(std::vector<IndirectCall> calls);
  HostIndirectCalls(const HostIndirectCalls&) = delete;
  ~HostIndirectCalls();

  /// What is not in the table of the calling image stays as it is.
  static const void* look_up(const void* pointer);

 private:
  const void* image_;
};

}  // namespace tenure::openmp
