#include "common/image/references.h"

#include <algorithm>
#include <cstring>

namespace tenure {
namespace {

template <class T>
T item_at(Bytes table, size_t index) {
  T item;
  std::memcpy(&item, &table[index * sizeof(T)], sizeof(T));
  return item;
}

bool is_within(const Elf64_Sym& variable, uint64_t address) {
  return address - variable.st_value < variable.st_size;
}

/// s_getpc_b64 to any register, as gfx8-9, gfx6-7 and gfx10, or gfx11 and later encode it.
bool reads_program_counter(uint32_t word) {
  const uint32_t without_register = word & 0xff80ffff;
  return without_register == 0xbe801c00 || without_register == 0xbe801f00 ||
         without_register == 0xbe804700;
}

// Code is position-independent: it reads the program counter and adds a literal, which LLVM keeps
// within the next few words. Every word is tried as each, so no instruction needs decoding.
bool code_refers_to(const ElfFile::Section& code, const Elf64_Sym& variable) {
  constexpr size_t kReach = 8;
  const size_t words = code.contents.size() / sizeof(uint32_t);
  for (size_t index = 0; index < words; ++index) {
    if (!reads_program_counter(item_at<uint32_t>(code.contents, index)))
      continue;
    const uint64_t counter = code.header.sh_addr + (index + 1) * sizeof(uint32_t);
    for (size_t literal = index + 1; literal < std::min(index + kReach, words); ++literal) {
      if (is_within(variable, counter + item_at<int32_t>(code.contents, literal)))
        return true;
    }
  }
  return false;
}

bool amdgpu_may_use(const ElfFile& code_object, const ElfFile::Symbol& variable) {
  // Relocations cover pointers in data, and code that goes through the global offset table.
  const auto leads_to_it = [&](const ElfFile::Relocation& relocation) {
    return is_within(variable.entry, relocation.symbol.entry.st_value + relocation.entry.r_addend);
  };
  const auto refers_to_it = [&](const ElfFile::Section& section) {
    return (section.header.sh_flags & SHF_EXECINSTR) != 0
               ? code_refers_to(section, variable.entry)
               : std::ranges::any_of(code_object.relocations(section), leads_to_it);
  };
  return std::ranges::any_of(code_object.sections(), refers_to_it);
}

/// The driver places a cubin's variables, so code learns their addresses only through relocations.
bool cubin_may_use(const ElfFile& cubin, const ElfFile::Symbol& variable) {
  const auto stands_for_it = [&](const ElfFile::Symbol& symbol) {
    return symbol.name == variable.name || (ELF64_ST_TYPE(symbol.entry.st_info) == STT_SECTION &&
                                            symbol.entry.st_shndx == variable.entry.st_shndx);
  };
  return std::ranges::any_of(cubin.sections(), [&](const ElfFile::Section& section) {
    return section.name.find("debug_") == std::string::npos &&
           std::ranges::any_of(cubin.relocations(section), stands_for_it,
                               &ElfFile::Relocation::symbol);
  });
}

}  // namespace

bool may_use(const Image& image, std::string_view variable) {
  if (const ElfFile* elf = image.elf()) {
    const ElfFile::Symbol* symbol = elf->find_symbol(variable);
    const auto uses = image.target() == Target::kAmd ? amdgpu_may_use : cubin_may_use;
    return symbol != nullptr && uses(*elf, *symbol);
  }
  if (image.format() != Image::Format::kPtx)
    return true;
  // PTX names it once to define it.
  const std::string_view text = as_text(image.bytes());
  return text.find(variable) != text.rfind(variable);
}

}  // namespace tenure
