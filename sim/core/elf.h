#pragma once

#include <elf.h>

#include <memory>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "sim/core/types.h"

struct Elf;

namespace tenure::sim {

/// A little-endian ELF64 file, read and checked once. It has its own copy of the bytes, which all
/// its views point into. The plugins' reader is not used, so that the two cannot share a mistake.
class ElfImage {
 public:
  struct Section {
    std::string_view name;
    Elf64_Shdr header;
    Bytes contents;  ///< Empty for SHT_NOBITS.
  };
  struct Segment {
    Elf64_Phdr header;
    Bytes contents;  ///< The part that is in the file.
  };
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
  };
  struct Relocation {
    size_t section;  ///< The one that it changes, or zero for a dynamic relocation.
    uint64_t offset;
    uint32_t type;
    int64_t addend;
    Symbol symbol;
  };
  struct Note {
    std::string_view owner;
    uint32_t type;
    Bytes contents;
  };

  static constexpr uint64_t kMostBytes = uint64_t{1} << 30;

  static bool has_magic(const void* start);
  /// The extent of a file that a vendor's interface passes without a size, from its own headers.
  static Result<Bytes> measure(const void* start);
  static Result<ElfImage> read(Bytes bytes);

  Bytes bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return header_; }
  /// By section index.
  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Segment>& segments() const { return segments_; }
  /// `table_type` is SHT_SYMTAB or SHT_DYNSYM.
  std::vector<Symbol> symbols(uint32_t table_type) const;
  /// Of all SHT_REL and SHT_RELA sections.
  Result<std::vector<Relocation>> relocations() const;
  std::vector<Note> notes() const;

  /// For libdw. It is not thread-safe, nor are the three functions above.
  Elf* handle() const { return elf_.get(); }

 private:
  ElfImage();
  std::vector<Symbol> symbols_of(size_t section) const;

  std::vector<std::byte> bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  Elf64_Ehdr header_{};
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
};

}  // namespace tenure::sim
