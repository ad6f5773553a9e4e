#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

/// A 64-bit little-endian ELF file in memory. Parsing checks every table against the file's size,
/// so nothing here fails afterwards. All views point into the caller's bytes, which must outlive
/// it.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    Elf64_Shdr header;
    /// Empty for a section that takes no room in the file.
    Bytes contents;
  };

  struct Symbol {
    std::string_view name;
    Elf64_Sym entry;
    /// Where `entry` lies in the file.
    size_t file_offset;

    bool is_defined() const { return entry.st_shndx != SHN_UNDEF; }
  };

  struct Relocation {
    Elf64_Rela entry;
    /// Undefined and without a name if the relocation has none.
    Symbol symbol;
  };

  /// Symbols take most of the time, and a caller that only classifies a file needs none.
  enum class Symbols { kRead, kSkip };

  static bool has_magic(Bytes bytes);
  static Result<ElfFile> parse(Bytes bytes, Symbols symbols = Symbols::kRead);

  Bytes bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return header_; }
  std::span<const Elf64_Phdr> segments() const { return segments_; }
  std::span<const Section> sections() const { return sections_; }
  const Section* find_section(std::string_view name) const;

  /// The entries of .symtab and of .dynsym.
  std::span<const Symbol> symbols() const { return symbols_; }
  std::span<const Symbol> dynamic_symbols() const { return dynamic_symbols_; }
  /// A defined symbol of either table, in constant time.
  const Symbol* find_symbol(std::string_view name) const;
  /// A variable's initial bytes. Unset if the file holds none, as for a zeroed one.
  std::optional<Bytes> initial_value(const Symbol& symbol) const;

  /// None unless the section is of type SHT_REL or SHT_RELA.
  std::vector<Relocation> relocations(const Section& section) const;

  /// The payload of the first note with this owner and type.
  std::optional<Bytes> find_note(std::string_view owner, uint32_t type) const;

  /// The libraries named in DT_NEEDED.
  std::span<const std::string_view> needed_libraries() const { return needed_libraries_; }
  /// DT_RUNPATH or DT_RPATH: folders with colons between them.
  std::string_view run_path() const { return run_path_; }

 private:
  friend class ElfParser;

  struct Note {
    std::string_view owner;
    uint32_t type;
    Bytes payload;
  };

  Bytes bytes_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> segments_;
  std::vector<Section> sections_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> dynamic_symbols_;
  std::unordered_map<std::string_view, Symbol> definitions_;
  std::vector<Note> notes_;
  std::vector<std::string_view> needed_libraries_;
  std::string_view run_path_;
};

}  // namespace tenure
