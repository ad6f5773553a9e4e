#include "common/image/amdgpu_references.h"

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

// This covers pointers in data, and code that goes through the global offset table.
bool relocations_refer_to(const ElfFile& file, Bytes relocations, const Elf64_Sym& variable) {
  const auto symbols = file.dynamic_symbols();
  for (size_t index = 0; index < relocations.size() / sizeof(Elf64_Rela); ++index) {
    const auto relocation = item_at<Elf64_Rela>(relocations, index);
    const size_t symbol = ELF64_R_SYM(relocation.r_info);
    const uint64_t base = symbol < symbols.size() ? symbols[symbol].entry.st_value : 0;
    if (is_within(variable, base + relocation.r_addend))
      return true;
  }
  return false;
}

}  // namespace

bool amdgpu_may_use(const ElfFile& code_object, std::string_view variable) {
  const ElfFile::Symbol* symbol = code_object.find_symbol(variable);
  if (symbol == nullptr)
    return false;
  const auto refers_to_it = [&](const ElfFile::Section& section) {
    if (section.header.sh_type == SHT_RELA)
      return relocations_refer_to(code_object, section.contents, symbol->entry);
    return (section.header.sh_flags & SHF_EXECINSTR) != 0 && code_refers_to(section, symbol->entry);
  };
  return std::ranges::any_of(code_object.sections(), refers_to_it);
}

}  // namespace tenure
