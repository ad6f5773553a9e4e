// Tells an observer what floating instructions take and give.

#include <bit>

#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {
namespace {

using check::FloatRole;

bool is_wide_float(Type type) { return type == Type::kF32 || type == Type::kF64; }

FloatRole role_of(const Opcode& opcode) {
  const Semantics& semantics = opcode.semantics;
  const auto is = [&](std::string_view prefix) { return opcode.name.starts_with(prefix); };
  if (is("v_cndmask"))
    return FloatRole::kSelection;
  if (is("v_div_scale"))
    return FloatRole::kDivisionStart;
  if (is("v_div_fixup_f32") || is("v_div_fixup_f64"))
    return FloatRole::kDivisionEnd;
  if (!opcode.has(kComputes) || !is_wide_float(semantics.sources[0]) || is("v_div_fmas"))
    return FloatRole::kNone;
  if (!is_wide_float(semantics.result) && !opcode.has(kTakesPairs))
    return FloatRole::kUse;
  return is("v_rcp") || is("v_rsq") ? FloatRole::kEstimate : FloatRole::kArithmetic;
}

void widen(const Wave& wave, Operand operand, Type type, check::FloatLanes& values) {
  const Lanes low = wave.read_lanes(operand);
  Lanes high;
  if (type == Type::kF64) {
    ++operand.index;
    operand.constant >>= 32;
    high = wave.read_lanes(operand);
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    double value = type == Type::kF64
                       ? std::bit_cast<double>(uint64_t{high[lane]} << 32 | low[lane])
                   : type == Type::kF32 ? std::bit_cast<float>(low[lane])
                                        : check::non_finite_in(low[lane]);
    value = operand.absolute ? std::abs(value) : value;
    values[lane] = operand.negate ? -value : value;
  }
}

void read_operands(const Wave& wave, const Instruction& instruction, unsigned halves,
                   check::FloatValues& values) {
  const Opcode& opcode = *instruction.opcode;
  // The end of a division has the quotient so far, the divisor and the dividend.
  const bool divides = values.role == FloatRole::kDivisionEnd;
  for (size_t place = 0; place < (divides ? 2 : 3); ++place) {
    const size_t index = divides ? 2 - place : place;
    const Type type = opcode.semantics.sources[index];
    if (values.role == FloatRole::kSelection ? type != Type::kU32 : !is_wide_float(type))
      continue;
    Operand source = instruction.sources[index];
    source.index += halves >> index & 1;
    values.varying |= uint32_t{source.kind == Operand::Kind::kVector} << values.operand_count;
    widen(wave, source, type, values.operands[values.operand_count++]);
  }
}

}  // namespace

void Wave::execute_with_floats(const Instruction& instruction) {
  const Opcode& opcode = *instruction.opcode;
  const uint64_t lanes = exec();
  const FloatRole role = lanes != 0 ? role_of(opcode) : FloatRole::kNone;
  if (role == FloatRole::kNone)
    return instruction.execute(*this, instruction);

  const bool has_pairs = opcode.has(kTakesPairs);
  std::array<check::FloatValues, 2> both;
  const std::span halves = std::span(both).first(has_pairs ? 2 : 1);
  both[0].role = both[1].role = role;
  read_operands(*this, instruction, has_pairs ? instruction.packed.select_low : 0, both[0]);
  if (has_pairs)
    read_operands(*this, instruction, instruction.packed.select_high, both[1]);
  instruction.execute(*this, instruction);
  unsigned destination = instruction.destination.index;
  for (check::FloatValues& values : halves) {
    if (role != FloatRole::kUse)
      widen(*this, Operand::vector(destination++), has_pairs ? Type::kF32 : opcode.semantics.result,
            values.result);
    memory->observer->compute_floats(step(lanes), values);
  }
}

}  // namespace tenure::sim::gfx9
