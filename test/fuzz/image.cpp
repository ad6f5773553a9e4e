// The readers of images, and of ELF files.

#include "common/image/image.h"

#include "common/image/amdgpu_metadata.h"
#include "fuzz.h"

using namespace tenure;

void fuzz(Bytes input) {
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
    note_outcome(elf->relocations(section).size());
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
