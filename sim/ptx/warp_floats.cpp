// Tells an observer what floating instructions take and give.

#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {
namespace {

void widen(const Row& row, Type type, check::FloatLanes& values) {
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    values[lane] = type == Type::kF64 ? std::bit_cast<double>(row[lane])
                   : type == Type::kF32
                       ? std::bit_cast<float>(static_cast<uint32_t>(row[lane]))
                       : check::non_finite_in(row[lane] >> (size_of(type) - 4) * 8);
}

}  // namespace

void Warp::run_with_floats(const Instruction& instruction, LaneMask lanes) {
  const FloatOperands floats = instruction.floats;
  check::FloatValues values;
  values.role = floats.role;
  for_each_lane(floats.sources, [&](unsigned operand) {
    values.varying |= uint32_t{instruction.operands[operand].bank == Slot::kFrame}
                      << values.operand_count;
    widen(row(instruction.operands[operand]), floats.source_type,
          values.operands[values.operand_count++]);
  });
  instruction.run(*this, instruction, lanes);
  if (floats.role != check::FloatRole::kUse)
    widen(row(instruction.operands[0]), instruction.modes.type, values.result);
  observer_->compute_floats(step(instruction, lanes), values);
}

}  // namespace tenure::sim::ptx
