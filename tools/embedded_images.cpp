#include "tools/embedded_images.h"

#include <tenure/plugin_abi.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"
#include "common/image/fat_binary.h"
#include "common/image/offload_binary.h"
#include "common/image/offload_entry.h"

namespace tenure::tool {
namespace {

constexpr std::string_view kRegionPrefix = "__omp_offloading_";

template <class Entry, class Data>
bool has_requirement(const ElfFile::Section* table, Data Entry::* data, uint64_t wanted) {
  Entry entry{};
  for (Bytes rest = table != nullptr ? table->contents : Bytes(); rest.size() >= sizeof entry;
       rest = rest.subspan(sizeof entry)) {
    std::memcpy(&entry, rest.data(), sizeof entry);
    if ((entry.flags & kEntryRequires) != 0 && (entry.*data & wanted) != 0)
      return true;
  }
  return false;
}

/// The ELF file at the start of `bytes`, whose section headers come last, or nearly.
std::optional<Bytes> leading_elf_file(Bytes bytes) {
  Elf64_Ehdr header;
  if (bytes.size() < sizeof header)
    return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.e_ehsize != sizeof header || header.e_shoff > bytes.size() ||
      header.e_phoff > bytes.size())
    return std::nullopt;
  const size_t size = std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                               header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
  if (size < sizeof header || size > bytes.size())
    return std::nullopt;
  return bytes.first(size);
}

bool is_kernel(const Image& image, const ElfFile::Symbol& symbol) {
  constexpr uint8_t kCudaEntry = 0x10;
  if (!symbol.is_defined() || ELF64_ST_TYPE(symbol.entry.st_info) != STT_FUNC)
    return false;
  switch (image.target()) {
    case Target::kNvidia: return (symbol.entry.st_other & kCudaEntry) != 0;
    case Target::kAmd: return image.elf()->find_symbol(std::string(symbol.name) + ".kd") != nullptr;
    case Target::kHost: return symbol.name.starts_with(kRegionPrefix);
  }
  __builtin_unreachable();
}

}  // namespace

// The images' descriptors are not exported, and before relocation hold no addresses. So we search,
// for the wrapper that clang has used since 15, and for the bare ELF files of 14.
std::vector<Result<Image>> find_embedded_images(Bytes file) {
  std::vector<Result<Image>> images;
  for (size_t at = 1; at < file.size();) {
    const Bytes rest = file.subspan(at);
    size_t length = 1;
    // Either magic number may also occur by chance, with nothing sensible behind it.
    if (rest.front() == std::byte{0x10} && is_offload_binary(rest)) {
      if (const Result<OffloadBinary> binary = read_offload_binary(rest)) {
        for (const OffloadBinary::Member& member : binary->members)
          images.push_back(Image::parse(member.image));
        length = std::max(binary->size, length);
      }
    } else if (rest.front() == std::byte{ELFMAG0} && ElfFile::has_magic(rest)) {
      if (const std::optional<Bytes> elf = leading_elf_file(rest); elf && Image::identify(*elf)) {
        images.push_back(Image::parse(*elf));
        length = elf->size();
      }
    } else if (rest.front() == std::byte{0x50} && FatBinary::has_magic(rest)) {
      // It is CUDA's, and the cubins within it are no images of their own.
      if (const Result<FatBinary> fat_binary = FatBinary::read(rest))
        length = fat_binary->bytes;
    }
    at += length;
  }
  return images;
}

std::vector<std::string> kernel_symbols(const Image& image) {
  std::vector<std::string> names;
  if (const ElfFile* elf = image.elf()) {
    for (const ElfFile::Symbol& symbol :
         elf->dynamic_symbols().empty() ? elf->symbols() : elf->dynamic_symbols())
      if (is_kernel(image, symbol))
        names.emplace_back(symbol.name);
  } else if (image.format() == Image::Format::kPtx) {
    const std::vector<std::string_view> words = split(as_text(image.bytes()), " \t\r\n(");
    for (size_t i = 1; i < words.size(); ++i)
      if (words[i - 1] == ".entry")
        names.emplace_back(words[i]);
  }
  std::ranges::sort(names);
  return names;
}

bool requires_unified_memory(Bytes file) {
  constexpr uint64_t kWanted = TGT_REQUIRES_UNIFIED_SHARED_MEMORY;
  const Result<ElfFile> elf = ElfFile::parse(file, ElfFile::Symbols::kSkip);
  return elf &&
         (has_requirement(elf->find_section("omp_offloading_entries"), &tgt_entry::reserved,
                          kWanted) ||
          has_requirement(elf->find_section("llvm_offload_entries"), &WideEntry::data, kWanted));
}

std::optional<uint32_t> architecture_for_cuda(Bytes file) {
  const Result<ElfFile> elf = ElfFile::parse(file, ElfFile::Symbols::kSkip);
  std::optional<uint32_t> needed;
  for (const char* const name : {".nv_fatbin", "__nv_relfatbin"}) {
    const ElfFile::Section* const section = elf ? elf->find_section(name) : nullptr;
    for (Bytes rest = section != nullptr ? section->contents : Bytes(); !rest.empty();) {
      const Result<FatBinary> one =
          FatBinary::has_magic(rest) ? FatBinary::read(rest) : fail("padding");
      // The program's own files come first, and then the toolkit's libcudadevrt.
      if (one && one->oldest_ptx)
        return one->oldest_ptx;
      needed = 0;
      rest = rest.subspan(one ? one->bytes : 1);
    }
  }
  return needed;
}

bool holds_ptx(const Image& image) {
  if (image.format() == Image::Format::kFatBinary)
    return FatBinary::read(image.bytes())->oldest_ptx.has_value();
  if (image.elf() == nullptr)
    return image.format() == Image::Format::kPtx;
  return std::ranges::any_of(image.elf()->sections(), [](const ElfFile::Section& section) {
    return section.name.starts_with(".nv_debug_ptx_txt");
  });
}

}  // namespace tenure::tool
