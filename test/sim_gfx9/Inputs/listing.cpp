// Prints what the decoder makes of the raw machine code on standard input, an instruction a line.

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <vector>

#include "sim/gfx9/decoder.h"

using namespace tenure::sim::gfx9;

namespace {

std::string format(const Operand& operand) {
  std::string text = operand.kind == Operand::Kind::kVector   ? fmt::format("v{}", operand.index)
                     : operand.kind == Operand::Kind::kScalar ? fmt::format("s{}", operand.index)
                                                              : std::to_string(operand.constant);
  return fmt::format("{}{}{}{}", operand.negate ? "-" : "", operand.absolute ? "|" : "",
                     operand.sign_extend ? "^" : "", text);
}

void print(const Instruction& instruction) {
  fmt::print("{} {} {} {} {}", instruction.offset, instruction.size, instruction.opcode->name,
             format(instruction.destination), format(instruction.mask_destination));
  for (const Operand& source : instruction.sources)
    fmt::print(" {}", format(source));
  const auto field = [](std::string_view name, auto value) {
    fmt::print(" {}:{}", name, static_cast<int>(value));
  };
  field("offset", instruction.immediate);
  field("offen", instruction.has_buffer_offset);
  field("idxen", instruction.has_buffer_index);
  field("glc", instruction.returns_old_value);
  field("coherent", instruction.is_coherent);
  field("clamp", instruction.clamp);
  field("scale", instruction.output_scale);
  field("dst_sel", instruction.destination.select);
  field("dst_unused", instruction.unused);
  field("src0_sel", instruction.sources[0].select);
  field("src1_sel", instruction.sources[1].select);
  field("op_sel", instruction.packed.select_low);
  field("op_sel_hi", instruction.packed.select_high);
  field("neg_lo", instruction.packed.negate_low);
  field("neg_hi", instruction.packed.negate_high);
  fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::byte> bytes;
  for (int byte = 0; (byte = std::getchar()) != EOF;)
    bytes.push_back(static_cast<std::byte>(byte));
  const std::string_view name = argc > 1 ? argv[1] : "";
  const Code code(bytes, 0,
                  name == "gfx906"   ? Processor::kGfx906
                  : name == "gfx942" ? Processor::kGfx942
                                     : Processor::kGfx90a);
  for (const Instruction& instruction : code.instructions())
    print(instruction);
}
