// Both readers of ELF files: the plugins' and the software GPUs'.

#include "common/image/image.h"

#include "common/image/amdgpu_metadata.h"
#include "fuzz.h"
#include "sim/core/elf.h"

using namespace tenure;

namespace {

void read_as_plugin(Bytes input) {
  const Result<Image> image = Image::parse(input);
  if (!is_accepted(image))
    return;
  note_outcome(image->names_starting_with("add").size());
  const ElfFile* elf = image->elf();
  if (elf == nullptr)
    return;
  for (const ElfFile::Section& section : elf->sections()) {
    require_within(input, section.name);
    require_within(input, section.contents);
  }
  for (const auto table : {elf->symbols(), elf->dynamic_symbols()}) {
    for (const ElfFile::Symbol& symbol : table) {
      require_within(input, symbol.name);
      require_within(input, Bytes(input.data() + symbol.file_offset, sizeof symbol.entry));
      require_within(input, elf->initial_value(symbol).value_or(Bytes()));
    }
  }
  is_accepted(read_amdgpu_metadata(*elf));
}

void read_as_software_gpu(Bytes input) {
  const Result<sim::ElfImage> elf = sim::ElfImage::read(input);
  if (!is_accepted(elf))
    return;
  for (const sim::ElfImage::Section& section : elf->sections())
    require_within(elf->bytes(), section.contents);
  for (const sim::ElfImage::Segment& segment : elf->segments())
    require_within(elf->bytes(), segment.contents);
  note_outcome(elf->symbols(SHT_SYMTAB).size() + elf->notes().size());
  is_accepted(elf->relocations());
}

}  // namespace

void fuzz(Bytes input) {
  read_as_plugin(input);
  read_as_software_gpu(input);
}
