#include "sim/core/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

namespace tenure::sim {

/// libdw's view of an ELF file. It gets a copy, since it expands compressed sections in place.
class DebugInformation {
 public:
  explicit DebugInformation(Bytes file) : bytes_(file.begin(), file.end()) {
    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    elf_.reset(elf_memory(reinterpret_cast<char*>(bytes_.data()), bytes_.size()));
    if (elf_)
      dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  }

  /// Null if the file has none, which libdw takes as empty.
  Dwarf* get() const { return dwarf_.get(); }

 private:
  std::vector<std::byte> bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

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

std::vector<SourceFrame> SourceFinder::find(uint64_t address) const {
  if (!dwarf_)
    dwarf_ = std::make_shared<DebugInformation>(elf_);
  Dwarf_Die unit;
  for (Dwarf_CU* next = nullptr;
       dwarf_get_units(dwarf_->get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;)
    if (dwarf_haspc(&unit, address) > 0)
      return frames_in(unit, address);
  return {};
}

std::vector<LineRow> read_line_table(Bytes elf) {
  const DebugInformation dwarf(elf);

  std::map<uint64_t, LineRow> by_address;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  for (Dwarf_Off at = 0;
       dwarf_next_lines(dwarf.get(), at, &at, &unit, nullptr, nullptr, &lines, &count) == 0;) {
    for (size_t i = 0; i < count; ++i) {
      Dwarf_Line* const line = dwarf_onesrcline(lines, i);
      LineRow row;
      bool ends = false;
      dwarf_lineaddr(line, &row.address);
      dwarf_lineendsequence(line, &ends);
      if (!ends)
        dwarf_lineno(line, &row.line);
      dwarf_linecol(line, &row.column);
      if (const char* file = dwarf_linesrc(line, nullptr, nullptr))
        row.file = file;
      // Of rows at one address the last counts, but one sequence may begin where another ends.
      if (row.line != 0 || !by_address.contains(row.address))
        by_address[row.address] = row;
    }
  }
  std::vector<LineRow> rows;
  rows.reserve(by_address.size());
  for (auto& [address, row] : by_address)
    rows.push_back(std::move(row));
  return rows;
}

std::string find_source_line(std::span<const LineRow> rows, uint64_t address) {
  const auto after = std::ranges::upper_bound(rows, address, {}, &LineRow::address);
  if (after == rows.begin() || after[-1].line == 0)
    return {};
  return fmt::format("{}:{}", after[-1].file, after[-1].line);
}

}  // namespace tenure::sim
