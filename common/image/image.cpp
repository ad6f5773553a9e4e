#include "common/image/image.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "common/base/text.h"
#include "common/image/amdgpu_target.h"
#include "common/image/fat_binary.h"

namespace tenure {
namespace {

constexpr std::string_view kPtxNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";

std::string_view leading_name(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kPtxNameCharacters));
}

std::string_view skip_ptx_comments(std::string_view text) {
  for (text = trim(text); text.starts_with("//") || text.starts_with("/*"); text = trim(text)) {
    const std::string_view closing = text.starts_with("//") ? "\n" : "*/";
    const size_t end = text.find(closing, 2);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + closing.size());
  }
  return text;
}

Result<std::string> ptx_architecture(std::string_view text) {
  constexpr std::string_view kDirective = ".target";
  text = skip_ptx_comments(text);
  if (const size_t at = text.find(kDirective); at != std::string_view::npos)
    if (const auto name = leading_name(trim(text.substr(at + kDirective.size())));
        name.starts_with("sm_"))
      return std::string(name);
  return fail("the PTX has no .target directive that names an architecture");
}

/// CUDA 13 keeps the suffix a in a record of .nv.compat. The suffix f leaves no trace in a cubin.
bool has_specific_record(const ElfFile& cubin) {
  struct Record {
    uint8_t format;
    uint8_t attribute;
    uint16_t value;  ///< With kSizedFormat, the size of what follows.
  };
  constexpr uint8_t kSizedFormat = 4;
  constexpr uint8_t kIsSpecific = 9;
  const ElfFile::Section* section = cubin.find_section(".nv.compat");
  const Bytes records = section != nullptr ? section->contents : Bytes();
  for (size_t at = 0; at + sizeof(Record) <= records.size();) {
    Record record{};
    std::memcpy(&record, &records[at], sizeof record);
    if (record.attribute == kIsSpecific)
      return record.value != 0;
    at += sizeof record + (record.format == kSizedFormat ? record.value : 0);
  }
  return false;
}

/// CUDA 13 moved the fields of e_flags, and marks its files with ABI version 8.
std::string cubin_architecture(const ElfFile& cubin) {
  const Elf64_Ehdr& header = cubin.header();
  const bool is_new = header.e_ident[EI_ABIVERSION] >= 8;
  const uint32_t number = (is_new ? header.e_flags >> 8 : header.e_flags) & 0xff;
  const bool is_specific =
      (header.e_flags & (is_new ? 0x8 : 0x800)) != 0 || has_specific_record(cubin);
  return fmt::format("sm_{}{}", number, is_specific ? "a" : "");
}

Result<Target> target_of(const BitcodeHeader& bitcode) {
  if (const std::optional<Target> target = target_of_triple(bitcode.triple))
    return *target;
  return fail("the image is for the wrong machine: {} is not x86-64, NVIDIA or AMD",
              bitcode.triple);
}

}  // namespace

Result<Target> Image::identify(Bytes bytes) {
  if (BitcodeHeader::has_magic(bytes))
    return target_of(TENURE_TRY(BitcodeHeader::read(bytes)));
  if (!ElfFile::has_magic(bytes)) {
    if (FatBinary::has_magic(bytes) || skip_ptx_comments(as_text(bytes)).starts_with(".version"))
      return Target::kNvidia;
    return fail("the image ({}) is neither an ELF file nor PTX nor LLVM bitcode",
                format_size(bytes.size()));
  }

  return target_of_elf(bytes);
}

Result<Image> Image::parse(Bytes bytes, ElfFile::Symbols symbols) {
  Image image;
  image.bytes_ = bytes;
  if (BitcodeHeader::has_magic(bytes)) {
    image.format_ = Format::kBitcode;
    image.bitcode_ = TENURE_TRY(BitcodeHeader::read(bytes));
    image.target_ = TENURE_TRY(target_of(*image.bitcode_));
    image.architecture_ = image.target_ == Target::kHost ? "x86_64" : image.bitcode_->processor;
    return image;
  }

  image.target_ = TENURE_TRY(identify(bytes));
  if (FatBinary::has_magic(bytes)) {
    image.format_ = Format::kFatBinary;
    image.architecture_ =
        fmt::format("sm_{}", TENURE_TRY(FatBinary::read(bytes)).oldest_architecture);
    return image;
  }
  if (!ElfFile::has_magic(bytes)) {
    image.architecture_ = TENURE_TRY(ptx_architecture(as_text(bytes)));
    return image;
  }

  image.format_ = Format::kElf;
  image.elf_ = TENURE_TRY(ElfFile::parse(bytes, symbols));
  switch (image.target_) {
    case Target::kHost: image.architecture_ = "x86_64"; break;
    case Target::kNvidia: image.architecture_ = cubin_architecture(*image.elf_); break;
    case Target::kAmd: image.architecture_ = amdgpu_target_id(image.elf_->header()); break;
  }
  return image;
}

Result<Image> Image::adopt(std::shared_ptr<const std::string> bytes) {
  Image image = TENURE_TRY(parse(std::as_bytes(std::span(*bytes))));
  image.adopted_ = std::move(bytes);
  return image;
}

std::vector<std::string> Image::names_starting_with(std::string_view prefix) const {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (name.starts_with(prefix) && seen.insert(name).second)
      names.emplace_back(name);
  };

  if (elf_) {
    for (const auto table : {elf_->symbols(), elf_->dynamic_symbols()})
      for (const ElfFile::Symbol& symbol : table)
        if (symbol.is_defined())
          add(symbol.name);
    return names;
  }
  for (std::string_view text = as_text(bytes_); !text.empty();) {
    const std::string_view name = leading_name(text);
    add(name);
    text.remove_prefix(std::max<size_t>(name.size(), 1));
  }
  return names;
}

}  // namespace tenure
