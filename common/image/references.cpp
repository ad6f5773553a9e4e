#include "common/image/references.h"

#include <algorithm>

#include "common/image/amdgpu_references.h"

namespace tenure {
namespace {

/// The driver places a cubin's variables, so code learns their addresses only through relocations.
bool cubin_may_use(const ElfFile& cubin, std::string_view name) {
  const ElfFile::Symbol* variable = cubin.find_symbol(name);
  if (variable == nullptr)
    return false;
  const auto stands_for_it = [&](const ElfFile::Symbol& symbol) {
    return symbol.name == name || (ELF64_ST_TYPE(symbol.entry.st_info) == STT_SECTION &&
                                   symbol.entry.st_shndx == variable->entry.st_shndx);
  };
  return std::ranges::any_of(cubin.sections(), [&](const ElfFile::Section& section) {
    return section.name.find("debug_") == std::string::npos &&
           std::ranges::any_of(cubin.relocations(section), stands_for_it,
                               &ElfFile::Relocation::symbol);
  });
}

}  // namespace

bool may_use(const Image& image, std::string_view variable) {
  if (const ElfFile* elf = image.elf())
    return image.target() == Target::kAmd ? amdgpu_may_use(*elf, variable)
                                          : cubin_may_use(*elf, variable);
  if (image.format() != Image::Format::kPtx)
    return true;
  // PTX names it once to define it.
  const std::string_view text = as_text(image.bytes());
  return text.find(variable) != text.rfind(variable);
}

}  // namespace tenure
