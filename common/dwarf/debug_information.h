#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/base/source_frame.h"

struct Dwarf;
struct Elf;

namespace tenure {

/// libdw's view of an ELF file. One that has no debug information, or cannot be read, is empty.
class DebugInformation {
 public:
  /// It takes a copy, since libdw expands compressed sections in place.
  explicit DebugInformation(std::span<const std::byte> file);
  explicit DebugInformation(const char* path);

  /// The source of the code at `address`, and then the calls that it was inlined at.
  std::vector<SourceFrame> frames_at(uint64_t address) const;
  /// The symbol of the function that holds `address`, which line tables alone may not name.
  std::string symbol_at(uint64_t address) const;

  /// It may be null, which libdw takes as empty.
  Dwarf* get() const { return dwarf_.get(); }

 private:
  void open(Elf* elf);

  std::vector<std::byte> bytes_;
  std::shared_ptr<Elf> elf_;
  std::shared_ptr<Dwarf> dwarf_;
};

}  // namespace tenure
