#include "sim/core/source_lines.h"

#include <elfutils/libdw.h>

#include <algorithm>
#include <map>

#include "sim/core/elf.h"

namespace tenure::sim {

std::vector<LineRow> read_line_table(Bytes elf) {
  const Result<ElfImage> image = ElfImage::read(elf);
  if (!image)
    return {};
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      dwarf_begin_elf(image->handle(), DWARF_C_READ, nullptr), dwarf_end);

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
