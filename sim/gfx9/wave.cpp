#include "sim/gfx9/wave.h"

#include <utility>

#include "sim/gfx9/decoder.h"
#include "sim/lanes/lane_loops.h"

namespace tenure::sim::gfx9 {
namespace {

struct FindUnset {
  template <class Host>
  static uint64_t run(const Lanes* words, uint64_t lanes) {
    return Host::template test<uint32_t, kLanes>(
        lanes, [&](size_t lane) { return (*words)[lane] == kUnsetWord; });
  }
};

}  // namespace

unsigned Wave::run(unsigned budget) {
  unsigned left = budget;
  const auto execute = [&](auto is_observed, auto reports_runs) {
    for (; left != 0 && state == State::kRunning; --left) {
      const Instruction& instruction = *next++;
      const uint64_t lanes = reports_runs ? exec() : 0;
      if (is_observed && is_traced) [[unlikely]]
        execute_traced(instruction);
      else
        instruction.execute(*this, instruction);
      if (reports_runs &&
          (instruction.ends_run || next != &instruction + 1 || state >= State::kEnded)) {
        const Instruction* const start = std::exchange(run_start, next);
        memory->observer->execute(
            {start, static_cast<uint32_t>(&instruction + 1 - start), lanes, index});
      }
    }
  };
  if (memory->observer == nullptr)
    execute(std::false_type(), std::false_type());
  else if (run_start == nullptr)
    execute(std::true_type(), std::false_type());
  else
    execute(std::true_type(), std::true_type());
  return budget - left;
}

void Wave::execute_traced(const Instruction& instruction) {
  report_unset_sources(instruction);
  if (memory->observer->watches_floats())
    execute_with_floats(instruction);
  else
    instruction.execute(*this, instruction);
}

void Wave::report_unset_sources(const Instruction& instruction) const {
  if (!instruction.opcode->has(kComputes) || exec() == 0)
    return;
  uint64_t unset = 0;
  for (size_t i = 0; i < instruction.sources.size(); ++i) {
    const Operand& source = instruction.sources[i];
    const Type type = instruction.opcode->semantics.sources[i];
    if (type <= Type::kMask ||
        (source.kind != Operand::Kind::kVector && source.kind != Operand::Kind::kScalar))
      continue;
    // A packed opcode in single precision takes its halves from a pair of registers.
    for (const unsigned halves : {instruction.packed.select_low, instruction.packed.select_high}) {
      Operand half = source;
      half.index += instruction.opcode->has(kTakesPairs) ? halves >> i & 1 : type == Type::kF64;
      if (half.kind == Operand::Kind::kVector)
        unset |= kForms<FindUnset>.best()(&vectors[half.index], exec());
      else if (read<uint32_t>(half) == kUnsetWord)
        unset = exec();
      if (!instruction.opcode->has(kTakesPairs))
        break;
    }
  }
  if (unset != 0)
    memory->observer->compute_with_unset(step(unset));
}

WarpStep Wave::step(uint64_t lanes) const { return {code->address_of(next[-1]), lanes, index}; }

void Wave::stop(Fault reason) {
  if (memory->observer != nullptr && reason.is_mistake())
    memory->observer->mistake(step(uint64_t{1} << reason.lane), reason.mistake, 0);
  fault = std::move(reason);
  state = State::kFaulted;
}

void Wave::refuse_access(uint64_t lanes, Fault reason) {
  if (memory->observer != nullptr &&
      memory->observer->mistake(step(lanes), reason.mistake, reason.address))
    return;
  fault = std::move(reason);
  state = State::kFaulted;
}

void Wave::fail(std::string what) {
  stop({Fault::Kind::kIllegalInstruction, {.what = std::move(what)}, first_lane()});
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
