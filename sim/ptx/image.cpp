#include "sim/ptx/image.h"

#include <algorithm>
#include <cstring>

#include "sim/core/elf.h"
#include "sim/core/source_lines.h"
#include "sim/ptx/parser.h"

namespace tenure::sim::ptx {
namespace {

constexpr std::string_view kTextSection = ".nv_debug_ptx_txt";

int architecture_of(const Elf64_Ehdr& header) {
  constexpr int kFirstWideAbi = 8;
  return (header.e_ident[EI_ABIVERSION] < kFirstWideAbi ? header.e_flags : header.e_flags >> 8) &
         0xFF;
}

/// Reads one of a cubin's two line tables. Every function starts at address zero until it is
/// loaded, and libdw knows neither NVIDIA's relocations nor the second table's name, so it gets a
/// copy with the functions set apart and the table under the usual name.
std::vector<LineRow> read_table(const ElfImage& cubin, std::string_view name) {
  const std::vector<ElfImage::Section>& sections = cubin.sections();
  const auto table = std::ranges::find(sections, name, &ElfImage::Section::name);
  const auto usual = std::ranges::find(sections, ".debug_line", &ElfImage::Section::name);
  const auto relocations = cubin.relocations();
  if (table == sections.end() || usual == sections.end() || !relocations)
    return {};

  std::vector<std::byte> copy(cubin.bytes().begin(), cubin.bytes().end());
  const auto patch = [&](uint64_t offset, const auto& value) {
    if (offset <= copy.size() - sizeof value)
      std::memcpy(&copy[offset], &value, sizeof value);
  };
  for (const ElfImage::Relocation& relocation : *relocations) {
    const Elf64_Sym& function = relocation.symbol.entry;
    if (relocation.section == static_cast<size_t>(table - sections.begin()))
      patch(table->header.sh_offset + relocation.offset,
            (uint64_t{function.st_shndx} << 32) + function.st_value + relocation.addend);
  }
  Elf64_Shdr renamed = table->header;
  renamed.sh_name = usual->header.sh_name;
  patch(cubin.header().e_shoff + (usual - sections.begin()) * sizeof renamed, renamed);
  return read_line_table(copy);
}

/// One table leads from a line of PTX to machine code, and the other from there to the source.
std::string find_cubin_line(const ElfImage& cubin, std::string_view section, uint32_t ptx_line) {
  const std::vector<LineRow> ptx_rows = read_table(cubin, ".nv_debug_line_sass");
  const LineRow* best = nullptr;
  for (const LineRow& row : ptx_rows)
    if (row.file.ends_with(section) && static_cast<uint32_t>(row.line) <= ptx_line &&
        row.line > (best != nullptr ? best->line : 0))
      best = &row;
  return best != nullptr ? find_source_line(read_table(cubin, ".debug_line"), best->address) : "";
}

}  // namespace

Result<Image> read_text(std::string_view text) {
  Image image;
  const syntax::Module& module = image.modules.emplace_back(TENURE_TRY(parse(text)));
  image.architecture = module.architecture;
  image.find_line = [locations = module.locations, files = std::map<uint64_t, std::string>(
                                                       module.files.begin(), module.files.end())](
                        size_t, uint32_t ptx_line) -> std::string {
    const auto after = locations.upper_bound(ptx_line);
    if (after == locations.begin())
      return "";
    const auto [file, line] = std::prev(after)->second;
    return files.contains(file) && line != 0 ? fmt::format("{}:{}", files.at(file), line) : "";
  };
  return image;
}

Result<Image> read_cubin(Bytes cubin) {
  const auto elf = std::make_shared<ElfImage>(TENURE_TRY(ElfImage::read(cubin)));
  if (elf->header().e_machine != EM_CUDA)
    return fail("the ELF file is not a cubin");

  Image image{.architecture = architecture_of(elf->header())};
  std::vector<std::string_view> names;
  for (const ElfImage::Section& section : elf->sections()) {
    if (!section.name.starts_with(kTextSection))
      continue;
    names.push_back(section.name);
    image.modules.push_back(TENURE_TRY(
        parse({reinterpret_cast<const char*>(section.contents.data()), section.contents.size()})));
  }
  if (names.empty())
    return fail(
        "the cubin holds no PTX, which is what the software GPU runs: compile with "
        "-gline-tables-only");
  image.find_line = [elf, names](size_t module, uint32_t ptx_line) {
    // Kernels on several streams may fault at once, so each reads a copy.
    return find_cubin_line(*ElfImage::read(elf->bytes()), names[module], ptx_line);
  };
  return image;
}

}  // namespace tenure::sim::ptx
