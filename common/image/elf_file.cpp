#include "common/image/elf_file.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace tenure {
namespace {

constexpr size_t kMaxNotes = 4096;

bool fits(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

Failure fail_with_libelf(std::string_view what) {
  return fail("cannot read the ELF {}: {}", what, elf_errmsg(-1));
}

}  // namespace

/// Fills an ElfFile through libelf. libelf takes a table that lies outside the file for an empty
/// one, so ranges are checked here first, where the error can say what is wrong.
class ElfParser {
 public:
  ElfParser(Bytes bytes, ElfFile::Symbols symbols) : wanted_(symbols) { file_.bytes_ = bytes; }

  Result<ElfFile> parse() && {
    TENURE_TRY(read_header());
    TENURE_TRY(read_segments());
    TENURE_TRY(read_sections());
    return std::move(file_);
  }

 private:
  Status check_range(std::string_view what, uint64_t offset, uint64_t size) const {
    if (fits(offset, size, file_.bytes_.size()))
      return {};
    return fail(
        "the ELF {} is out of range: {} bytes at offset {}, in a file of {} bytes "
        "(truncated or damaged)",
        what, size, offset, file_.bytes_.size());
  }

  Status read_header() {
    const Bytes bytes = file_.bytes_;
    if (!ElfFile::has_magic(bytes))
      return fail("it is not an ELF file");
    TENURE_TRY(check_range("header", 0, sizeof(Elf64_Ehdr)));
    Elf64_Ehdr& header = file_.header_;
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
      return fail("it is not a 64-bit little-endian ELF file");
    if ((header.e_phnum != 0 && header.e_phentsize != sizeof(Elf64_Phdr)) ||
        (header.e_shoff != 0 && header.e_shentsize != sizeof(Elf64_Shdr)))
      return fail("the ELF header gives a wrong size for its segment or section table's entries");
    TENURE_TRY(check_range("segment table", header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
    // With very many sections the count is 0, and the true one stands in the first entry.
    if (header.e_shoff != 0)
      TENURE_TRY(check_range("section table", header.e_shoff,
                             std::max<size_t>(header.e_shnum, 1) * sizeof(Elf64_Shdr)));

    [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
    // libelf writes to a file in memory only to swap its byte order.
    elf_.reset(elf_memory(const_cast<char*>(as_text(bytes).data()), bytes.size()));
    if (!elf_ || elf_kind(elf_.get()) != ELF_K_ELF)
      return fail_with_libelf("header");
    return {};
  }

  Status read_segments() {
    file_.segments_.resize(file_.header_.e_phnum);
    for (int index = 0; Elf64_Phdr& segment : file_.segments_) {
      if (gelf_getphdr(elf_.get(), index, &segment) == nullptr)
        return fail_with_libelf("segment table");
      TENURE_TRY(check_range("segment", segment.p_offset, segment.p_filesz));
      ++index;
    }
    return {};
  }

  Result<std::string_view> read_name(size_t string_table, size_t offset) const {
    // libelf would inflate it into memory that goes with its handle.
    if (string_table < file_.sections_.size() &&
        (file_.sections_[string_table].header.sh_flags & SHF_COMPRESSED) != 0)
      return fail("the ELF string table is compressed");
    if (const char* name = elf_strptr(elf_.get(), string_table, offset))
      return name;
    return fail_with_libelf("string table");
  }

  Status read_sections() {
    size_t count = 0;
    size_t names = 0;
    if (file_.header_.e_shoff == 0)
      return {};
    if (elf_getshdrnum(elf_.get(), &count) != 0 || elf_getshdrstrndx(elf_.get(), &names) != 0)
      return fail_with_libelf("section table");

    file_.sections_.resize(count);
    for (size_t index = 1; index < count; ++index) {
      ElfFile::Section& section = file_.sections_[index];
      if (gelf_getshdr(elf_getscn(elf_.get(), index), &section.header) == nullptr)
        return fail_with_libelf("section table");
      const Elf64_Shdr& header = section.header;
      // A processor's own section types, such as CUDA's shared memory, may take no room either.
      if (header.sh_type == SHT_NOBITS ||
          (header.sh_type >= SHT_LOPROC &&
           !fits(header.sh_offset, header.sh_size, file_.bytes_.size())))
        continue;
      TENURE_TRY(check_range("section", header.sh_offset, header.sh_size));
      section.contents = file_.bytes_.subspan(header.sh_offset, header.sh_size);
    }
    for (size_t index = 1; index < count; ++index) {
      file_.sections_[index].name =
          TENURE_TRY(read_name(names, file_.sections_[index].header.sh_name));
      TENURE_TRY(read_contents(index));
    }
    return {};
  }

  Status read_contents(size_t index) {
    const ElfFile::Section& section = file_.sections_[index];
    const uint32_t type = section.header.sh_type;
    const bool is_symbol_table = type == SHT_SYMTAB || type == SHT_DYNSYM;
    if (section.contents.empty() || (is_symbol_table ? wanted_ == ElfFile::Symbols::kSkip
                                                     : type != SHT_NOTE && type != SHT_DYNAMIC))
      return {};

    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), index), nullptr);
    if (data == nullptr)
      return fail_with_libelf(fmt::format("section {}", section.name));
    if (is_symbol_table)
      return read_symbols(section, data,
                          type == SHT_SYMTAB ? file_.symbols_ : file_.dynamic_symbols_);
    return type == SHT_NOTE ? read_notes(section, data) : read_needed_libraries(section, data);
  }

  Status read_symbols(const ElfFile::Section& section, Elf_Data* data,
                      std::vector<ElfFile::Symbol>& table) {
    if (!table.empty())
      return fail("the ELF file has a second symbol table, {}", section.name);
    table.resize(section.contents.size() / sizeof(Elf64_Sym));
    for (int index = 0; ElfFile::Symbol& symbol : table) {
      if (gelf_getsym(data, index, &symbol.entry) == nullptr)
        return fail_with_libelf("symbol table");
      symbol.name = TENURE_TRY(read_name(section.header.sh_link, symbol.entry.st_name));
      symbol.file_offset = section.header.sh_offset + index++ * sizeof(Elf64_Sym);
      if (!symbol.is_defined() || symbol.name.empty())
        continue;
      // An exported symbol wins over a local one of the same name.
      const auto [known, is_new] = file_.definitions_.try_emplace(symbol.name, symbol);
      if (!is_new && ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL)
        known->second = symbol;
    }
    return {};
  }

  Status read_notes(const ElfFile::Section& section, Elf_Data* data) {
    GElf_Nhdr note;
    size_t name = 0;
    size_t payload = 0;
    for (size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &payload)) != 0;) {
      if (file_.notes_.size() == kMaxNotes)
        return fail("the ELF file has more than {} notes", kMaxNotes);
      const std::string_view owner = as_text(section.contents.subspan(name, note.n_namesz));
      file_.notes_.push_back({owner.substr(0, owner.find('\0')), note.n_type,
                              section.contents.subspan(payload, note.n_descsz)});
    }
    return {};
  }

  Status read_needed_libraries(const ElfFile::Section& section, Elf_Data* data) {
    if (std::exchange(has_dynamic_section_, true))
      return fail("the ELF file has a second dynamic section, {}", section.name);
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
      const auto name = [&] { return read_name(section.header.sh_link, entry.d_un.d_val); };
      if (entry.d_tag == DT_NEEDED)
        file_.needed_libraries_.push_back(TENURE_TRY(name()));
      else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
        file_.run_path_ = TENURE_TRY(name());
    }
    return {};
  }

  ElfFile file_;
  ElfFile::Symbols wanted_;
  bool has_dynamic_section_ = false;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

bool ElfFile::has_magic(Bytes bytes) { return as_text(bytes).starts_with(ELFMAG); }

Result<ElfFile> ElfFile::parse(Bytes bytes, Symbols symbols) {
  return ElfParser(bytes, symbols).parse();
}

const ElfFile::Section* ElfFile::find_section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found != sections_.end() ? &*found : nullptr;
}

const ElfFile::Symbol* ElfFile::find_symbol(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found != definitions_.end() ? &found->second : nullptr;
}

std::optional<Bytes> ElfFile::initial_value(const Symbol& symbol) const {
  if (symbol.entry.st_shndx >= sections_.size())
    return std::nullopt;
  const Section& section = sections_[symbol.entry.st_shndx];
  const uint64_t offset = symbol.entry.st_value - section.header.sh_addr;
  if (section.contents.empty() || !fits(offset, symbol.entry.st_size, section.contents.size()))
    return std::nullopt;
  return section.contents.subspan(offset, symbol.entry.st_size);
}

std::vector<ElfFile::Relocation> ElfFile::relocations(const Section& section) const {
  const Elf64_Shdr& header = section.header;
  if (header.sh_type != SHT_REL && header.sh_type != SHT_RELA)
    return {};
  // The flag tells the table, since CUDA 12's nvlink links relocations to the wrong section.
  const auto& table = (header.sh_flags & SHF_ALLOC) != 0 ? dynamic_symbols_ : symbols_;
  const size_t stride = header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
  std::vector<Relocation> all(section.contents.size() / stride);
  for (size_t index = 0; auto& [entry, symbol] : all) {
    std::memcpy(&entry, &section.contents[stride * index++], stride);
    if (ELF64_R_SYM(entry.r_info) < table.size())
      symbol = table[ELF64_R_SYM(entry.r_info)];
  }
  return all;
}

std::optional<Bytes> ElfFile::find_note(std::string_view owner, uint32_t type) const {
  for (const Note& note : notes_)
    if (note.owner == owner && note.type == type)
      return note.payload;
  return std::nullopt;
}

}  // namespace tenure
