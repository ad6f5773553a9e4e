#include "sim/gfx9/wave.h"

#include <utility>

namespace tenure::sim::gfx9 {

void Wave::run(unsigned budget) {
  for (; budget != 0 && state == State::kRunning; --budget) {
    const Instruction& instruction = *next++;
    instruction.opcode->semantics.execute(*this, instruction);
  }
}

void Wave::stop(Fault reason) {
  fault = std::move(reason);
  state = State::kFaulted;
}

void Wave::fail(std::string what) {
  stop({Fault::Kind::kIllegalInstruction, {std::move(what)}, first_lane()});
}

Lanes Wave::read_lanes(const Operand& operand) const {
  if (operand.kind == Operand::Kind::kVector)
    return vectors[operand.index];
  Lanes lanes;
  lanes.fill(read<uint32_t>(operand));
  return lanes;
}

bool Wave::condition(Operand::Kind kind) const {
  switch (kind) {
    case Operand::Kind::kVccIsZero: return vcc() == 0;
    case Operand::Kind::kExecIsZero: return exec() == 0;
    default: return scc;
  }
}

}  // namespace tenure::sim::gfx9
