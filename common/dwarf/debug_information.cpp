#include "common/dwarf/debug_information.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <filesystem>

namespace tenure {
namespace {

int number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
  return static_cast<int>(value);
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

/// A line table's names may be relative to where the compiler ran.
std::string path_in(Dwarf_Die& unit, const char* file) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  return file == nullptr ? "" : (std::filesystem::path(text_of(folder)) / file).lexically_normal();
}

/// Adds the functions within `parent` that hold `address`, outermost first.
void find_functions(Dwarf_Die parent, uint64_t address, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0)
      continue;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
      functions.push_back(child);
    find_functions(child, address, functions);
  }
}

std::vector<SourceFrame> frames_in(Dwarf_Die& unit, uint64_t address) {
  std::vector<SourceFrame> frames(1);
  if (Dwarf_Line* const line = dwarf_getsrc_die(&unit, address)) {
    frames[0].file = path_in(unit, dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &frames[0].line);
    dwarf_linecol(line, &frames[0].column);
  }
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  std::vector<Dwarf_Die> functions;
  find_functions(unit, address, functions);
  for (; !functions.empty(); functions.pop_back()) {
    Dwarf_Die& function = functions.back();
    frames.back().function = text_of(dwarf_diename(&function));
    if (dwarf_tag(&function) == DW_TAG_inlined_subroutine)
      frames.push_back(
          {path_in(unit,
                   dwarf_filesrc(files, number_of(function, DW_AT_call_file), nullptr, nullptr)),
           number_of(function, DW_AT_call_line), number_of(function, DW_AT_call_column)});
  }
  return frames;
}

}  // namespace

DebugInformation::DebugInformation(std::span<const std::byte> file)
    : bytes_(file.begin(), file.end()) {
  elf_version(EV_CURRENT);
  open(elf_memory(reinterpret_cast<char*>(bytes_.data()), bytes_.size()));
}

DebugInformation::DebugInformation(const char* path) {
  elf_version(EV_CURRENT);
  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  open(elf_begin(file, ELF_C_READ_MMAP, nullptr));
  close(file);
}

void DebugInformation::open(Elf* elf) {
  elf_.reset(elf, elf_end);
  if (elf != nullptr)
    dwarf_.reset(dwarf_begin_elf(elf, DWARF_C_READ, nullptr), dwarf_end);
}

// clang writes no index of addresses, so each unit is asked.
std::vector<SourceFrame> DebugInformation::frames_at(uint64_t address) const {
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;)
    if (dwarf_haspc(&unit, address) > 0)
      return frames_in(unit, address);
  return {};
}

std::string DebugInformation::symbol_at(uint64_t address) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB)
      continue;
    Elf_Data* const table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index)
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && address - symbol.st_value < symbol.st_size)
        return text_of(elf_strptr(elf_.get(), header.sh_link, symbol.st_name));
  }
  return "";
}

}  // namespace tenure
