#include "sim/core/elf.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace tenure::sim {
namespace {

Failure malformed() { return fail("malformed ELF file: {}", elf_errmsg(-1)); }

Result<Bytes> slice(Bytes file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset)
    return fail("malformed ELF file: a section or segment lies past its end");
  return file.subspan(offset, size);
}

template <class T>
T read_at(const void* start, uint64_t offset) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(start) + offset, sizeof value);
  return value;
}

Status check_kind(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
    return fail("not a little-endian ELF64 file");
  return {};
}

}  // namespace

ElfImage::ElfImage() : elf_(nullptr, elf_end) {}

bool ElfImage::has_magic(const void* start) {
  return std::strncmp(static_cast<const char*>(start), ELFMAG, SELFMAG) == 0;
}

Result<Bytes> ElfImage::measure(const void* start) {
  if (!has_magic(start))
    return fail("not an ELF file");
  const auto header = read_at<Elf64_Ehdr>(start, 0);
  TENURE_TRY(check_kind(header));
  uint64_t size = sizeof header;
  const auto cover = [&](uint64_t offset, uint64_t bytes) -> Status {
    if (offset > kMostBytes || bytes > kMostBytes - offset)
      return fail("the ELF file claims more than the limit of {} bytes", kMostBytes);
    size = std::max(size, offset + bytes);
    return {};
  };
  TENURE_TRY(cover(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)));
  TENURE_TRY(cover(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)));
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const auto section = read_at<Elf64_Shdr>(start, header.e_shoff + i * sizeof(Elf64_Shdr));
    // Cubins have section types of their own that take no room, and they put the tables last.
    if (section.sh_type != SHT_NOBITS && section.sh_type < SHT_LOPROC)
      TENURE_TRY(cover(section.sh_offset, section.sh_size));
  }
  return Bytes(static_cast<const std::byte*>(start), size);
}

Result<ElfImage> ElfImage::read(Bytes bytes) {
  if (bytes.size() > kMostBytes)
    return fail("the ELF file is larger than the limit of {} bytes", kMostBytes);
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  ElfImage image;
  image.bytes_.assign(bytes.begin(), bytes.end());
  image.elf_.reset(elf_memory(reinterpret_cast<char*>(image.bytes_.data()), bytes.size()));
  Elf* const elf = image.handle();
  if (elf_kind(elf) != ELF_K_ELF)
    return fail("not an ELF file");
  size_t sections = 0;
  size_t segments = 0;
  size_t names = 0;
  if (!gelf_getehdr(elf, &image.header_) || elf_getshdrnum(elf, &sections) != 0 ||
      elf_getphdrnum(elf, &segments) != 0 || elf_getshdrstrndx(elf, &names) != 0)
    return malformed();
  TENURE_TRY(check_kind(image.header_));

  for (size_t i = 0; i < sections; ++i) {
    Section& section = image.sections_.emplace_back();
    if (!gelf_getshdr(elf_getscn(elf, i), &section.header))
      return malformed();
    if (const char* name = elf_strptr(elf, names, section.header.sh_name))
      section.name = name;
    if (i != 0 && section.header.sh_type != SHT_NOBITS && section.header.sh_type < SHT_LOPROC)
      section.contents =
          TENURE_TRY(slice(image.bytes_, section.header.sh_offset, section.header.sh_size));
  }
  for (size_t i = 0; i < segments; ++i) {
    Segment& segment = image.segments_.emplace_back();
    if (!gelf_getphdr(elf, static_cast<int>(i), &segment.header))
      return malformed();
    segment.contents =
        TENURE_TRY(slice(image.bytes_, segment.header.p_offset, segment.header.p_filesz));
  }
  return image;
}

std::vector<ElfImage::Symbol> ElfImage::symbols_of(size_t section) const {
  std::vector<Symbol> symbols;
  Elf_Data* const data = elf_getdata(elf_getscn(handle(), section), nullptr);
  Elf64_Sym entry;
  for (int i = 0; gelf_getsym(data, i, &entry); ++i) {
    const char* name = elf_strptr(handle(), sections_[section].header.sh_link, entry.st_name);
    symbols.push_back({name != nullptr ? name : "", entry});
  }
  return symbols;
}

std::vector<ElfImage::Symbol> ElfImage::symbols(uint32_t table_type) const {
  for (size_t i = 0; i < sections_.size(); ++i)
    if (sections_[i].header.sh_type == table_type)
      return symbols_of(i);
  return {};
}

Result<std::vector<ElfImage::Relocation>> ElfImage::relocations() const {
  std::vector<Relocation> all;
  std::map<size_t, std::vector<Symbol>> tables;
  for (size_t section = 0; section < sections_.size(); ++section) {
    const Elf64_Shdr& header = sections_[section].header;
    if (header.sh_type != SHT_REL && header.sh_type != SHT_RELA)
      continue;
    const auto [table, is_new] = tables.try_emplace(header.sh_link);
    if (is_new)
      table->second =
          // CUDA 12's nvlink names the wrong section.
          header_.e_machine == EM_CUDA ? symbols(SHT_SYMTAB) : symbols_of(header.sh_link);
    Elf_Data* const data = elf_getdata(elf_getscn(handle(), section), nullptr);
    for (int i = 0;; ++i) {
      Elf64_Rela entry;
      if (Elf64_Rel plain; header.sh_type == SHT_REL && gelf_getrel(data, i, &plain))
        entry = {plain.r_offset, plain.r_info, 0};
      else if (!gelf_getrela(data, i, &entry))
        break;
      const size_t symbol = ELF64_R_SYM(entry.r_info);
      if (symbol != 0 && symbol >= table->second.size())
        return fail("malformed ELF file: a relocation names a symbol that it lacks");
      all.push_back({header.sh_info, entry.r_offset,
                     static_cast<uint32_t>(ELF64_R_TYPE(entry.r_info)), entry.r_addend,
                     symbol != 0 ? table->second[symbol] : Symbol{}});
    }
  }
  return all;
}

std::vector<ElfImage::Note> ElfImage::notes() const {
  std::vector<Note> notes;
  for (size_t section = 0; section < sections_.size(); ++section) {
    if (sections_[section].header.sh_type != SHT_NOTE)
      continue;
    Elf_Data* const data = elf_getdata(elf_getscn(handle(), section), nullptr);
    GElf_Nhdr header;
    size_t name = 0;
    size_t contents = 0;
    for (size_t at = 0; (at = gelf_getnote(data, at, &header, &name, &contents)) != 0;) {
      const auto* start = static_cast<const char*>(data->d_buf);
      notes.push_back({{start + name, strnlen(start + name, header.n_namesz)},
                       header.n_type,
                       std::as_bytes(std::span(start + contents, header.n_descsz))});
    }
  }
  return notes;
}

}  // namespace tenure::sim
