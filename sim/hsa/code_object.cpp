#include "sim/hsa/code_object.h"

#include <algorithm>
#include <cstring>

#include "common/image/amdgpu_metadata.h"
#include "sim/core/source_lines.h"

namespace tenure::sim::hsa {
namespace {

template <class T>
using Loaded = tl::expected<T, LoadError>;

template <class... Args>
tl::unexpected<LoadError> refuse(hsa_status_t status, fmt::format_string<Args...> format,
                                 Args&&... args) {
  return tl::unexpected(LoadError{status, fmt::format(format, std::forward<Args>(args)...)});
}

tl::unexpected<LoadError> malformed(std::string_view reason) {
  return refuse(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "{}", reason);
}

struct KnownProcessor {
  std::string_view name;
  uint32_t machine;  ///< In the low byte of e_flags.
  gfx9::Processor processor;
};
constexpr KnownProcessor kProcessors[] = {{"gfx906", 0x2f, gfx9::Processor::kGfx906},
                                          {"gfx90a", 0x3f, gfx9::Processor::kGfx90a},
                                          {"gfx942", 0x4c, gfx9::Processor::kGfx942}};

/// A feature's two bits of e_flags mean unsupported, any, off and on.
bool allows(uint32_t bits, bool is_on) { return (bits & 3) < 2 || (bits & 1) == is_on; }

Loaded<gfx9::Processor> check_header(const Elf64_Ehdr& header, const TargetId& target,
                                     int rocm_version) {
  constexpr int kHsaAbi = 64;
  if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != kHsaAbi ||
      header.e_type != ET_DYN)
    return malformed("it is not a linked AMDGPU code object for HSA");
  const int newest = rocm_version >= 6020 ? 6 : 5;
  if (const int version = header.e_ident[EI_ABIVERSION] + 2; version < 4 || version > newest)
    return malformed(fmt::format("its version is {}, and not from 4 to {}", version, newest));

  const auto* known = std::ranges::find(kProcessors, target.processor, &KnownProcessor::name);
  if (known == std::end(kProcessors))
    return refuse(HSA_STATUS_ERROR_INVALID_ISA,
                  "it claims to be {}, but runs only gfx906, gfx90a and gfx942", target.processor);
  if ((header.e_flags & 0xff) != known->machine || !allows(header.e_flags >> 8, target.xnack) ||
      !allows(header.e_flags >> 10, target.sramecc))
    return refuse(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "its flags {:#x} do not fit {}",
                  header.e_flags, target.isa_name());
  return known->processor;
}

bool is_loaded(const Elf64_Phdr& segment) { return segment.p_type == PT_LOAD; }

/// Every loaded segment lies within the result.
Loaded<uint64_t> image_size(const ElfFile& elf) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 40;
  uint64_t size = 0;
  for (const Elf64_Phdr& header : elf.segments()) {
    if (!is_loaded(header))
      continue;
    if (header.p_vaddr > kMostBytes || header.p_memsz > kMostBytes ||
        header.p_filesz > header.p_memsz)
      return malformed("a segment has an impossible address or size");
    size = std::max(size, header.p_vaddr + header.p_memsz);
  }
  if (size == 0)
    return malformed("it has nothing to load");
  return size;
}

Loaded<void> apply(const ElfFile::Relocation& relocation, const Allocation& image) {
  enum Type { kAbs32Low = 1, kAbs32High = 2, kAbs64 = 3, kAbs32 = 6, kRelative64 = 13 };
  const auto& [entry, symbol] = relocation;
  const uint32_t type = ELF64_R_TYPE(entry.r_info);
  if (type != kRelative64 && !symbol.is_defined())
    return refuse(HSA_STATUS_ERROR_VARIABLE_UNDEFINED, "it needs the undefined symbol {}",
                  symbol.name);
  uint64_t value =
      (symbol.entry.st_shndx == SHN_ABS ? 0 : image.base) + symbol.entry.st_value + entry.r_addend;
  size_t bytes = 4;
  switch (type) {
    case kAbs32:
    case kAbs32Low: break;
    case kAbs32High: value >>= 32; break;
    case kAbs64:
    case kRelative64: bytes = 8; break;
    default: return malformed(fmt::format("it has a relocation of type {}", type));
  }
  if (!image.holds(image.base + entry.r_offset, bytes))
    return malformed("a relocation lies outside its segments");
  std::memcpy(image.data + entry.r_offset, &value, bytes);
  return {};
}

Loaded<void> relocate(const ElfFile& elf, const Allocation& image) {
  for (const ElfFile::Section& section : elf.sections())
    if (const bool is_dynamic = section.header.sh_info == 0; is_dynamic)
      for (const ElfFile::Relocation& relocation : elf.relocations(section))
        if (Loaded<void> applied = apply(relocation, image); !applied)
          return applied;
  return {};
}

Loaded<std::vector<Symbol>> read_symbols(const ElfFile& elf, const Allocation& image) {
  std::vector<Symbol> symbols;
  for (const auto& [name, entry, file_offset] : elf.dynamic_symbols()) {
    if (ELF64_ST_TYPE(entry.st_info) != STT_OBJECT || entry.st_shndx == SHN_UNDEF ||
        entry.st_shndx == SHN_ABS)
      continue;
    Symbol symbol{std::string(name), image.base + entry.st_value, entry.st_size};
    const bool is_kernel = name.ends_with(".kd");
    if (!image.holds(symbol.address, is_kernel ? sizeof(gfx9::KernelDescriptor) : symbol.bytes))
      return malformed(fmt::format("the symbol {} lies outside its segments", name));
    if (is_kernel)
      std::memcpy(&symbol.kernel.emplace(), image.at(symbol.address), sizeof *symbol.kernel);
    symbols.push_back(std::move(symbol));
  }
  if (symbols.size() > image.bytes)
    return malformed("it has more symbols than bytes");
  std::ranges::sort(symbols, {}, &Symbol::name);
  for (const AmdgpuKernelMetadata& kernel :
       read_amdgpu_metadata(elf).value_or(std::vector<AmdgpuKernelMetadata>()))
    for (Symbol& symbol : std::ranges::equal_range(symbols, kernel.symbol, {}, &Symbol::name)) {
      symbol.most_group_size = kernel.max_workgroup_size;
      symbol.vector_registers = kernel.vector_registers;
    }
  return symbols;
}

gfx9::Code decode_text(const ElfFile& elf, const Allocation& image, gfx9::Processor processor) {
  for (const Elf64_Phdr& segment : elf.segments())
    if (is_loaded(segment) && (segment.p_flags & PF_X) != 0)
      return {Bytes(image.data + segment.p_vaddr, segment.p_filesz), image.base + segment.p_vaddr,
              processor};
  return {{}, image.base, processor};
}

}  // namespace

Loaded<LoadedCodeObjectPtr> LoadedCodeObject::load(Memory& memory, const Agent& agent, Bytes file,
                                                   int rocm_version) {
  std::vector<std::byte> copy(file.begin(), file.end());
  Result<ElfFile> elf = ElfFile::parse(copy);
  if (!elf)
    return malformed(elf.error().message);
  const Loaded<gfx9::Processor> processor = check_header(elf->header(), agent.target, rocm_version);
  if (!processor)
    return tl::unexpected(processor.error());
  const Loaded<uint64_t> size = image_size(*elf);
  if (!size)
    return tl::unexpected(size.error());

  AllocationPtr image = memory.allocate({.kind = MemoryKind::kModule,
                                         .device = agent.device,
                                         .bytes = *size,
                                         .alignment = 4096,
                                         .name = "area"});
  if (!image)
    return refuse(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the GPU has no room for its {} bytes", *size);
  for (const Elf64_Phdr& segment : elf->segments())
    if (is_loaded(segment))
      std::ranges::copy(file.subspan(segment.p_offset, segment.p_filesz),
                        image->data + segment.p_vaddr);

  auto symbols = relocate(*elf, *image).and_then([&] { return read_symbols(*elf, *image); });
  if (!symbols) {
    memory.free(*image);
    return tl::unexpected(symbols.error());
  }
  gfx9::Code code = decode_text(*elf, *image, *processor);
  auto loaded = std::make_shared<LoadedCodeObject>(LoadedCodeObject{
      std::move(copy), std::move(*elf), std::move(image), std::move(code), std::move(*symbols)});
  for (const Symbol& symbol : loaded->symbols)
    if (symbol.kernel)
      loaded->kernels[symbol.address] = &symbol;
  return loaded;
}

std::vector<SourceFrame> LoadedCodeObject::source_frames(Address instruction) const {
  const uint64_t offset = instruction - image->base;
  std::vector<SourceFrame> frames = sources.find(offset);
  if (frames.empty())
    frames.emplace_back();
  // The device runtime has symbols, but no debug information.
  if (frames.back().function.empty())
    for (const auto& [name, entry, file_offset] : elf.symbols())
      if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && offset - entry.st_value < entry.st_size)
        frames.back().function = name;
  return frames;
}

std::optional<KernelLaunch::Variable> LoadedCodeObject::variable_named(
    std::string_view name) const {
  const Symbol* const symbol = symbol_named(name);
  if (symbol == nullptr)
    return std::nullopt;
  return {{symbol->address, {image->at(symbol->address), symbol->bytes}}};
}

const Symbol* LoadedCodeObject::kernel_at(Address descriptor) const {
  const auto found = kernels.find(descriptor);
  return found == kernels.end() ? nullptr : found->second;
}

const Symbol* LoadedCodeObject::symbol_named(std::string_view name) const {
  const auto found = std::ranges::lower_bound(symbols, name, {}, &Symbol::name);
  return found != symbols.end() && found->name == name ? &*found : nullptr;
}

std::string LoadedCodeObject::source_line(Address instruction) const {
  return find_source_line(read_line_table(file), instruction - image->base);
}

}  // namespace tenure::sim::hsa
