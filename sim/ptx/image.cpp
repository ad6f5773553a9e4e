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

int toolkit_of(const ElfImage& cubin) {
  constexpr uint32_t kCudaInfo = 1000;
  for (const ElfImage::Note& note : cubin.notes())
    if (note.type == kCudaInfo && note.contents.size() > 4)
      return static_cast<int>(note.contents[4]);
  return cubin.header().e_version == EV_CURRENT ? 0 : static_cast<int>(cubin.header().e_version);
}

/// Appends the modules of `text`.
Status add_modules(Image& image, std::string_view text) {
  for (syntax::Module& module : TENURE_TRY(parse(text))) {
    image.architecture = std::max(image.architecture, module.architecture);
    image.suffix = std::max(image.suffix, module.suffix);
    image.ptx_version = std::max(image.ptx_version, module.version);
    image.modules.push_back(std::move(module));
  }
  return {};
}

}  // namespace

Result<Image> read_text(std::string_view text) {
  struct Lines {
    std::map<uint32_t, syntax::SourceLine> locations;
    std::map<uint64_t, std::string> files;
  };
  Image image;
  TENURE_TRY(add_modules(image, text));
  std::vector<Lines> lines;
  for (syntax::Module& module : image.modules)
    lines.push_back({std::move(module.locations), {module.files.begin(), module.files.end()}});
  image.find_line = [lines = std::move(lines)](size_t module, uint32_t ptx_line) -> std::string {
    const auto& [locations, files] = lines[module];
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

  // A section's name holds a hash of its text, so nvlink joins those of files with the same PTX.
  // The line tables count from the start of each copy.
  struct Origin {
    std::string_view section;
    uint32_t lines_before = 0;
  };
  std::vector<Origin> origins;
  Image image;
  for (const ElfImage::Section& section : elf->sections()) {
    if (!section.name.starts_with(kTextSection))
      continue;
    TENURE_TRY(add_modules(
        image, {reinterpret_cast<const char*>(section.contents.data()), section.contents.size()}));
    const std::span added = std::span(image.modules).subspan(origins.size());
    for (const syntax::Module& module : added)
      origins.push_back({section.name, module.first_line - added.front().first_line});
  }
  if (origins.empty())
    return fail(
        "the cubin holds no PTX, which is what the software GPU runs: compile with "
        "-gline-tables-only");
  image.architecture = architecture_of(elf->header());
  image.toolkit = toolkit_of(*elf);
  image.find_line = [elf, origins](size_t module, uint32_t ptx_line) {
    // Kernels on several streams may fault at once, so each reads a copy.
    return find_cubin_line(*ElfImage::read(elf->bytes()), origins[module].section,
                           ptx_line - origins[module].lines_before);
  };
  return image;
}

}  // namespace tenure::sim::ptx
