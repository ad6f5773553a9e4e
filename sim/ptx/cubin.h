#pragma once

// What ptxas records about the machine code of a cubin.

#include <mutex>
#include <vector>

#include "common/image/elf_file.h"
#include "sim/core/source_lines.h"
#include "sim/ptx/image.h"

namespace tenure::sim::ptx {

/// 80 for sm_80.
int architecture_of(const ElfFile& cubin);
/// 121 for CUDA 12.1.
int toolkit_of(const ElfFile& cubin);
NeedsByFunction read_needs(const ElfFile& cubin);

/// One table leads from a line of PTX to machine code, and the other from there to the source.
/// Thread-safe.
class CubinLines {
 public:
  /// `cubin` is a view of `bytes`.
  CubinLines(std::vector<std::byte> bytes, ElfFile cubin)
      : bytes_(std::move(bytes)), cubin_(std::move(cubin)) {}

  const ElfFile& cubin() const { return cubin_; }
  /// `section` holds the PTX.
  SourceFrame find(std::string_view section, uint32_t ptx_line);

 private:
  const std::vector<std::byte> bytes_;
  const ElfFile cubin_;
  std::once_flag are_read_;
  /// The first address of each line of PTX that has any, by the name of its text.
  std::map<std::string, std::map<uint32_t, uint64_t>> machine_code_;
  std::vector<LineRow> source_rows_;
};

}  // namespace tenure::sim::ptx
