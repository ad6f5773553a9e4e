#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/base/source_frame.h"
#include "sim/core/types.h"

namespace tenure::sim {

using tenure::SourceFrame;

/// The source of the code at `address`, and then the calls that it was inlined at. It reads the
/// file's debug information anew each time.
std::vector<SourceFrame> find_source_frames(Bytes elf, uint64_t address);

/// One row of a DWARF line table. It covers the code up to the next row.
struct LineRow {
  uint64_t address = 0;
  std::string file;
  int line = 0;  ///< Zero where there is none, as at the end of a sequence.
  int column = 0;
};

/// The rows of an ELF file's .debug_line, by address. None if it has no such table.
std::vector<LineRow> read_line_table(Bytes elf);

/// "file.c:12" for the code at `address`, or an empty string.
std::string find_source_line(std::span<const LineRow> rows, uint64_t address);

}  // namespace tenure::sim
