#include "common/image/target.h"

#include <elf.h>

#include <array>
#include <cstring>

#include "common/base/text.h"

namespace tenure {

std::string_view name_of(Target target) {
  return std::array{"x86-64", "NVIDIA", "AMD"}[static_cast<int>(target)];
}

Result<Target> target_of_elf(Bytes file) {
  uint16_t machine = 0;
  if (file.size() < offsetof(Elf64_Ehdr, e_machine) + sizeof machine)
    return fail("the image is truncated: {} hold no ELF header", format_size(file.size()));
  std::memcpy(&machine, &file[offsetof(Elf64_Ehdr, e_machine)], sizeof machine);
  switch (machine) {
    case EM_X86_64: return Target::kHost;
    case EM_CUDA: return Target::kNvidia;
    case EM_AMDGPU: return Target::kAmd;
    default:
      return fail("the image is for the wrong machine: ELF machine {} is not x86-64, NVIDIA or AMD",
                  machine);
  }
}

std::optional<Target> target_of_triple(std::string_view triple) {
  if (triple.starts_with("x86_64-"))
    return Target::kHost;
  if (triple.starts_with("nvptx64-"))
    return Target::kNvidia;
  // From LLVM 23 it is "amdgpu", which a version may follow.
  if (triple.starts_with("amdgcn-") || triple.starts_with("amdgpu"))
    return Target::kAmd;
  return std::nullopt;
}

std::string processor_in_triple(std::string_view triple) {
  const auto parts = split(triple.substr(0, triple.find('-')), ".");
  // One digit after the dot, or none, stands for a family.
  if (parts.size() != 2 || !parts[0].starts_with("amdgpu") || parts[1].size() != 2)
    return {};
  return fmt::format("gfx{}{}", parts[0].substr(std::strlen("amdgpu")), parts[1]);
}

}  // namespace tenure
