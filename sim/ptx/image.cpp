#include "sim/ptx/image.h"

#include <algorithm>

#include "sim/ptx/cubin.h"
#include "sim/ptx/parser.h"

namespace tenure::sim::ptx {
namespace {

constexpr std::string_view kTextSection = ".nv_debug_ptx_txt";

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
  image.find_line = [lines = std::move(lines)](size_t module, uint32_t ptx_line) {
    const auto& [locations, files] = lines[module];
    const auto after = locations.upper_bound(ptx_line);
    if (after == locations.begin())
      return std::vector<SourceFrame>(1);
    std::vector<SourceFrame> frames;
    for (uint32_t at = std::prev(after)->first; at != 0; at = locations.at(at).inlined_at) {
      const syntax::SourceLine& source = locations.at(at);
      frames.push_back(files.contains(source.file) && source.line != 0
                           ? SourceFrame{files.at(source.file), source.line, source.column}
                           : SourceFrame{});
    }
    return frames;
  };
  return image;
}

Result<Image> read_cubin(Bytes cubin) {
  std::vector<std::byte> copy(cubin.begin(), cubin.end());
  ElfFile file = TENURE_TRY(ElfFile::parse(copy));
  const auto lines = std::make_shared<CubinLines>(std::move(copy), std::move(file));
  const ElfFile& elf = lines->cubin();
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
  for (const ElfFile::Section& section : elf.sections()) {
    if (!section.name.starts_with(kTextSection))
      continue;
    TENURE_TRY(add_modules(image, as_text(section.contents)));
    const std::span added = std::span(image.modules).subspan(origins.size());
    for (const syntax::Module& module : added)
      origins.push_back({section.name, module.first_line - added.front().first_line});
  }
  // A program with no target region has a cubin with nothing in it.
  const auto has_contents = [](const ElfFile::Section& section) {
    return section.name.starts_with(".text") || section.name.starts_with(".nv.global") ||
           section.name.starts_with(".nv.constant");
  };
  if (origins.empty() && std::ranges::any_of(elf.sections(), has_contents))
    return fail(
        "the cubin holds no PTX, which is what the software GPU runs: compile with "
        "-gline-tables-only");
  image.architecture = architecture_of(elf);
  image.needs = read_needs(elf);
  image.toolkit = toolkit_of(elf);
  image.find_line = [lines, origins](size_t module, uint32_t ptx_line) {
    return std::vector{
        lines->find(origins[module].section, ptx_line - origins[module].lines_before)};
  };
  return image;
}

}  // namespace tenure::sim::ptx
