#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/dwarf/debug_information.h"
#include "sim/core/types.h"

namespace tenure::sim {

using tenure::SourceFrame;

/// Reads an ELF file's debug information when it is first asked. For one thread at a time.
class SourceFinder {
 public:
  /// `elf` must outlive it.
  explicit SourceFinder(Bytes elf) : elf_(elf) {}

  /// The source of the code at `address`, and then the calls that it was inlined at.
  std::vector<SourceFrame> find(uint64_t address) const;

 private:
  Bytes elf_;
  mutable std::shared_ptr<const DebugInformation> dwarf_;
};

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
