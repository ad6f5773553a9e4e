#pragma once

// What an AMD code object, of version 4 or later, says about its kernels.

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/ownership/system.h"

namespace tenure {

class ElfFile;

struct AmdgpuArgument {
  uint32_t offset = 0;
  uint32_t size = 0;
  /// The metadata's .value_kind, such as "global_buffer" or "hidden_block_count_x".
  std::string kind;

  /// The runtime supplies it, and not the caller.
  bool is_hidden() const { return kind.starts_with("hidden_"); }
};

struct AmdgpuKernelMetadata {
  std::string name;
  /// The name of its descriptor.
  std::string symbol;
  /// Each lies within argument_bytes.
  std::vector<AmdgpuArgument> arguments;
  uint32_t argument_bytes = 0;
  uint32_t argument_alignment = 0;
  uint32_t group_bytes = 0;
  /// For each work-item.
  uint32_t private_bytes = 0;
  /// The compiler could not bound the stack.
  bool uses_dynamic_stack = false;
  uint32_t max_workgroup_size = 0;
  uint32_t wavefront_size = 0;
  uint32_t vector_registers = 0;
};

/// Metadata past either limit is refused. Time and memory are linear in its size.
inline constexpr size_t kMostAmdgpuMetadataBytes = size_t{256} << 20;
inline constexpr size_t kMostAmdgpuMetadataNesting = 16;

/// From the MessagePack document of an NT_AMDGPU_METADATA note.
Result<std::vector<AmdgpuKernelMetadata>> parse_amdgpu_metadata(Bytes document);
Result<std::vector<AmdgpuKernelMetadata>> read_amdgpu_metadata(const ElfFile& code_object);

}  // namespace tenure
