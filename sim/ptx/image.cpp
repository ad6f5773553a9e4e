#include "sim/ptx/image.h"

#include <algorithm>
#include <cstring>
#include <mutex>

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
class CubinLines {
 public:
  explicit CubinLines(ElfImage cubin) : cubin_(std::move(cubin)) {}

  const ElfImage& cubin() const { return cubin_; }
  SourceFrame find(std::string_view section, uint32_t ptx_line);

 private:
  const ElfImage cubin_;
  std::once_flag are_read_;
  std::vector<LineRow> ptx_rows_;
  std::vector<LineRow> source_rows_;
};

SourceFrame CubinLines::find(std::string_view section, uint32_t ptx_line) {
  std::call_once(are_read_, [&] {
    ptx_rows_ = read_table(cubin_, ".nv_debug_line_sass");
    source_rows_ = read_table(cubin_, ".debug_line");
  });
  const LineRow* best = nullptr;
  for (const LineRow& row : ptx_rows_)
    if (row.file.ends_with(section) && static_cast<uint32_t>(row.line) <= ptx_line &&
        row.line > (best != nullptr ? best->line : 0))
      best = &row;
  if (best == nullptr)
    return {};
  const auto after = std::ranges::upper_bound(source_rows_, best->address, {}, &LineRow::address);
  if (after == source_rows_.begin() || after[-1].line == 0)
    return {};
  return {after[-1].file, after[-1].line, after[-1].column};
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
    std::map<uint64_t, std::filesystem::path> files;
  };
  Image image;
  TENURE_TRY(add_modules(image, text));
  std::vector<Lines> lines;
  lines.reserve(image.modules.size());
  for (syntax::Module& module : image.modules)
    lines.push_back({std::move(module.locations), std::move(module.files)});
  image.find_line = [lines = std::move(lines)](size_t module, uint32_t ptx_line) -> SourceFrame {
    const auto& [locations, files] = lines[module];
    const auto after = locations.upper_bound(ptx_line);
    if (after == locations.begin())
      return {};
    const auto [file, line, column] = std::prev(after)->second;
    return files.contains(file) && line != 0 ? SourceFrame{files.at(file), line, column}
                                             : SourceFrame{};
  };
  return image;
}

Result<Image> read_cubin(Bytes cubin) {
  const auto lines = std::make_shared<CubinLines>(TENURE_TRY(ElfImage::read(cubin)));
  const ElfImage& elf = lines->cubin();
  if (elf.header().e_machine != EM_CUDA)
    return fail("the ELF file is not a cubin");

  // A section's name holds a hash of its text, so nvlink joins those of files with the same PTX.
  // The line tables count from the start of each copy.
  struct Origin {
    std::string_view section;
    uint32_t lines_before = 0;
  };
  std::vector<Origin> origins;
  Image image;
  for (const ElfImage::Section& section : elf.sections()) {
    if (!section.name.starts_with(kTextSection))
      continue;
    TENURE_TRY(add_modules(
        image, {reinterpret_cast<const char*>(section.contents.data()), section.contents.size()}));
    const std::span added = std::span(image.modules).subspan(origins.size());
    for (const syntax::Module& module : added)
      origins.push_back({section.name, module.first_line - added.front().first_line});
  }
  // A program with no target region has a cubin with nothing in it.
  const auto has_contents = [](const ElfImage::Section& section) {
    return section.name.starts_with(".text") || section.name.starts_with(".nv.global") ||
           section.name.starts_with(".nv.constant");
  };
  if (origins.empty() && std::ranges::any_of(elf.sections(), has_contents))
    return fail(
        "the cubin holds no PTX, which is what the software GPU runs: compile with "
        "-gline-tables-only");
  image.architecture = architecture_of(elf.header());
  image.toolkit = toolkit_of(elf);
  image.find_line = [lines, origins](size_t module, uint32_t ptx_line) {
    return lines->find(origins[module].section, ptx_line - origins[module].lines_before);
  };
  return image;
}

}  // namespace tenure::sim::ptx
