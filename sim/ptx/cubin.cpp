#include "sim/ptx/cubin.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/ptx/lexer.h"

namespace tenure::sim::ptx {
namespace {

/// Reads one of a cubin's two line tables. Every function starts at address zero until it is
/// loaded, and libdw knows neither NVIDIA's relocations nor the second table's name, so it gets a
/// copy with the functions set apart and the table under the usual name.
std::vector<LineRow> read_table(const ElfFile& cubin, std::string_view name) {
  const ElfFile::Section* const table = cubin.find_section(name);
  const ElfFile::Section* const usual = cubin.find_section(".debug_line");
  if (table == nullptr || usual == nullptr)
    return {};

  std::vector<std::byte> copy(cubin.bytes().begin(), cubin.bytes().end());
  const auto patch = [&](uint64_t offset, const auto& value) {
    if (offset <= copy.size() - sizeof value)
      std::memcpy(&copy[offset], &value, sizeof value);
  };
  const ElfFile::Section* const first = cubin.sections().data();
  for (const ElfFile::Section& section : cubin.sections())
    if (section.header.sh_info == table - first)
      for (const auto& [entry, function] : cubin.relocations(section))
        patch(table->header.sh_offset + entry.r_offset,
              (uint64_t{function.entry.st_shndx} << 32) + function.entry.st_value + entry.r_addend);
  Elf64_Shdr renamed = table->header;
  renamed.sh_name = usual->header.sh_name;
  patch(cubin.header().e_shoff + (usual - first) * sizeof renamed, renamed);
  return read_line_table(copy);
}

/// Whether UTF-8 text stops in the middle of a character.
bool ends_within_character(std::string_view text) {
  for (int bytes = 1; !text.empty(); ++bytes, text.remove_suffix(1))
    if (const int length = std::countl_one(static_cast<uint8_t>(text.back())); length != 1)
      return length > bytes;
  return false;
}

/// ptxas keeps the escapes of a path, and may take the backslash of the last for the end of the
/// folder's name, which then comes back as a slash.
std::string restore_path(std::string path) {
  const size_t slash = path.rfind('/');
  if (slash != std::string::npos && ends_within_character(unescape(path.substr(0, slash))))
    path[slash] = '\\';
  return unescape(path);
}

}  // namespace

int architecture_of(const ElfFile& cubin) {
  constexpr int kFirstWideAbi = 8;
  const Elf64_Ehdr& header = cubin.header();
  return (header.e_ident[EI_ABIVERSION] < kFirstWideAbi ? header.e_flags : header.e_flags >> 8) &
         0xFF;
}

int toolkit_of(const ElfFile& cubin) {
  constexpr uint32_t kCudaInfo = 1000;
  if (const auto note = cubin.find_note("NVIDIA Corp", kCudaInfo); note && note->size() > 4)
    return static_cast<int>((*note)[4]);
  return cubin.header().e_version == EV_CURRENT ? 0 : static_cast<int>(cubin.header().e_version);
}

NeedsByFunction read_needs(const ElfFile& cubin) {
  /// How each record of .nv.info begins. Only one format has a payload.
  struct Record {
    uint8_t format;
    uint8_t attribute;
    uint16_t payload_bytes;
    uint32_t symbol;
    uint32_t value;
  };
  constexpr uint8_t kSizedFormat = 4;
  constexpr uint8_t kFrameSize = 0x11;
  constexpr uint8_t kRegisterCount = 0x2f;

  NeedsByFunction needs;
  const ElfFile::Section* const section = cubin.find_section(".nv.info");
  const Bytes records = section != nullptr ? section->contents : Bytes();
  for (size_t at = 0; at + sizeof(Record) <= records.size();) {
    Record record{};
    std::memcpy(&record, &records[at], sizeof record);
    at += offsetof(Record, symbol) + (record.format == kSizedFormat ? record.payload_bytes : 0);
    if (record.format != kSizedFormat || record.symbol >= cubin.symbols().size())
      continue;
    // In a program that is compiled as a whole, each kernel has its own "$kernel$function".
    std::string_view name = cubin.symbols()[record.symbol].name;
    if (name.starts_with('$'))
      name.remove_prefix(name.find('$', 1) + 1);
    if (record.attribute == kFrameSize)
      needs[std::string(name)].stack_bytes = record.value;
    else if (record.attribute == kRegisterCount)
      needs[std::string(name)].registers = std::min(record.value, 255U);
  }
  return needs;
}

SourceFrame CubinLines::find(std::string_view section, uint32_t ptx_line) {
  std::call_once(are_read_, [&] {
    for (const LineRow& row : read_table(cubin_, ".nv_debug_line_sass"))
      if (row.line > 0)
        machine_code_[row.file].try_emplace(row.line, row.address);
    source_rows_ = read_table(cubin_, ".debug_line");
  });
  const auto text = std::ranges::find_if(
      machine_code_, [&](const auto& known) { return known.first.ends_with(section); });
  if (text == machine_code_.end())
    return {};
  const auto later = text->second.upper_bound(ptx_line);
  if (later == text->second.begin())
    return {};
  const auto after =
      std::ranges::upper_bound(source_rows_, std::prev(later)->second, {}, &LineRow::address);
  if (after == source_rows_.begin() || after[-1].line == 0)
    return {};
  return {restore_path(after[-1].file), after[-1].line, after[-1].column};
}

}  // namespace tenure::sim::ptx
