// The reader of fat binaries, the PTX parser, and the linker, which decodes each instruction.

#include "common/image/fat_binary.h"
#include "common/ownership/system.h"
#include "fuzz.h"
#include "sim/core/memory.h"
#include "sim/ptx/fat_binary.h"
#include "sim/ptx/linker.h"

using namespace tenure;

void fuzz(Bytes input) {
  const Result<sim::ptx::Image> image = FatBinary::has_magic(input)
                                            ? sim::ptx::read_fat_binary(input, 80)
                                            : sim::ptx::read_text(as_text(input));
  if (!is_accepted(image))
    return;
  sim::Audit audit;
  sim::Memory memory(audit, sim::kHostAddressEnd, 1 << 20);
  is_accepted(sim::ptx::link(*image, memory, 0));
}
