#include "sim/core/source_lines.h"

#include <elfutils/libdw.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

namespace tenure::sim {

std::vector<SourceFrame> SourceFinder::find(uint64_t address) const {
  if (!dwarf_)
    dwarf_ = std::make_shared<DebugInformation>(elf_);
  return dwarf_->frames_at(address);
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
