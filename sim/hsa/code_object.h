#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/image/elf_file.h"
#include "dynamic_hsa/api/hsa.h"
#include "sim/core/memory.h"
#include "sim/gfx9/decoder.h"
#include "sim/gfx9/launch.h"
#include "sim/hsa/topology.h"

namespace tenure::sim::hsa {

struct Symbol {
  std::string name;  ///< A kernel's ends in ".kd".
  Address address = 0;
  uint64_t bytes = 0;
  std::optional<gfx9::KernelDescriptor> kernel;
  /// What a kernel was compiled for, and uses. Only an observer asks, as the hardware does not.
  uint32_t most_group_size = gfx9::kMostGroupSize;
  std::optional<uint32_t> vector_registers;
};

/// Why the loader refused a code object.
struct LoadError {
  hsa_status_t status;
  std::string reason;
};

/// A code object in one GPU's memory, relocated and decoded. Immutable, but for that memory, which
/// the executable frees.
struct LoadedCodeObject {
  static tl::expected<std::shared_ptr<LoadedCodeObject>, LoadError> load(Memory& memory,
                                                                         const Agent& agent,
                                                                         Bytes file,
                                                                         int rocm_version);

  /// Null if there is none.
  const Symbol* kernel_at(Address descriptor) const;
  const Symbol* symbol_named(std::string_view name) const;

  /// "file.c:12", or empty without line tables. It is slow.
  std::string source_line(Address instruction) const;
  // See KernelLaunch.
  std::vector<SourceFrame> source_frames(Address instruction) const;
  std::optional<KernelLaunch::Variable> variable_named(std::string_view name) const;

  std::vector<std::byte> file;
  ElfFile elf;  ///< A view of `file`.
  AllocationPtr image;
  gfx9::Code code;
  std::vector<Symbol> symbols;  ///< By name.
  std::unordered_map<Address, const Symbol*> kernels;
  SourceFinder sources{file};
};

using LoadedCodeObjectPtr = std::shared_ptr<LoadedCodeObject>;

}  // namespace tenure::sim::hsa
