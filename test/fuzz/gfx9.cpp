#include "fuzz.h"
#include "sim/gfx9/decoder.h"

using namespace tenure::sim::gfx9;

void fuzz(std::span<const std::byte> input) {
  for (const Processor processor : {Processor::kGfx906, Processor::kGfx90a, Processor::kGfx942}) {
    const Code code(input, 0x1000, processor);
    size_t implemented = 0;
    for (const Instruction& instruction : code.instructions()) {
      if (instruction.offset >= input.size() ||
          code.at(code.address_of(instruction)) != &instruction)
        std::abort();
      implemented += is_implemented(instruction);
    }
    note_outcome(implemented);
  }
}
