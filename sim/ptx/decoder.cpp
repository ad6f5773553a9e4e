#include "sim/ptx/decoder.h"

#include <algorithm>

#include "common/base/text.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/rejection.h"

namespace tenure::sim::ptx {

using Kind = syntax::Operand::Kind;

Decoder::Decoder(FunctionBuilder& builder, const syntax::Instruction& source)
    : builder_(builder), source_(source), modifiers_(split(source.opcode, ".")) {
  mnemonic_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());
}

void Decoder::decode() {
  // Integer and floating arithmetic share their mnemonics.
  const bool is_floating = std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    return is_float(find_type(modifier).value_or(Type::kPred));
  });
  const std::span<const Opcode> arithmetic = is_floating ? floating_opcodes() : integer_opcodes();
  for (const std::span<const Opcode> family :
       {memory_opcodes(), convert_opcodes(), arithmetic, control_opcodes(), compare_opcodes(),
        bit_opcodes(), collective_opcodes(), asynchronous_opcodes()}) {
    const auto opcode = std::ranges::find(family, mnemonic_, &Opcode::mnemonic);
    if (opcode != family.end()) {
      std::vector<Instruction>& code = builder_.function().code;
      const size_t first = code.size();
      computes = family.data() == arithmetic.data();
      opcode->decode(*this);
      require(modifiers_.empty());
      mark_operands(std::span(code).subspan(first));
      if (code.size() == first + 1)
        mark_floats(code.back());
      return;
    }
  }
  unsupported();
}

void Decoder::mark_operands(std::span<Instruction> emitted) const {
  const auto is_named_once = [&](Slot slot) {
    ptrdiff_t count = 0;
    for (const Instruction& instruction : emitted)
      count += std::ranges::count(instruction.operands, slot);
    return count == 1;
  };
  for (Instruction& instruction : emitted) {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Slot slot = instruction.operands[i];
      if (i != 0 && std::ranges::count(computed_, slot) != 0)
        instruction.computed |= 1 << i;
      if (!instruction.is_guarded && std::ranges::count(destinations_, slot) != 0 &&
          is_named_once(slot))
        instruction.overwritten |= 1 << i;
    }
  }
}

void Decoder::mark_floats(Instruction& instruction) const {
  using enum check::FloatRole;
  const bool selects = mnemonic_ == "selp";
  if (floats_.empty() || !(computes || selects))
    return;
  const bool gives_float = (modes.type == Type::kF32 || modes.type == Type::kF64) &&
                           mnemonic_ != "setp" && mnemonic_ != "testp" && mnemonic_ != "set";
  instruction.floats = {selects ? kSelection : (gives_float ? kArithmetic : kUse), float_type_};
  for (size_t i = 1, left = floats_.size(); i < instruction.operands.size() && left > 0; ++i) {
    if (instruction.operands[i] == floats_[floats_.size() - left]) {
      instruction.floats.sources |= 1 << i;
      --left;
    }
  }
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(modifiers_, modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::optional<uint8_t> Decoder::take_any(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view& modifier : modifiers)
    if (take(modifier))
      return &modifier - modifiers.begin();
  return std::nullopt;
}

uint8_t Decoder::take_required(std::initializer_list<std::string_view> modifiers) {
  const std::optional<uint8_t> index = take_any(modifiers);
  require(index.has_value());
  return *index;
}

Type Decoder::next_type() {
  for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
    if (const std::optional<Type> type = find_type(*modifier)) {
      modifiers_.erase(modifier);
      return *type;
    }
  }
  unsupported();
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Space> space = find_space(modifier);
        space && space != Space::kRegister) {
      take(modifier);
      return *space;
    }
  }
  return Space::kGeneric;
}

void Decoder::take_float_modes() {
  modes.rounding = static_cast<Rounding>(take_any({"rn", "rp", "rm", "rz"}).value_or(0));
  modes.flush = take("ftz");
  modes.saturate = take("sat");
}

void Decoder::expect_operands(size_t count) const {
  if (operand_count() != count)
    reject("{} takes {} operands, not {}", source_.opcode, count, operand_count());
}

const syntax::Operand& Decoder::operand(size_t index) const {
  if (index >= operand_count())
    reject("{} has too few operands", source_.opcode);
  return source_.operands[index];
}

Slot Decoder::source(const syntax::Operand& operand, Type type) {
  const Slot slot = find(operand, type);
  if (computes && type != Type::kPred && slot.bank == Slot::kFrame)
    computed_.push_back(slot);
  if (type == Type::kF32 || type == Type::kF64 ||
      (mnemonic_ == "selp" && (type == Type::kB32 || type == Type::kB64))) {
    floats_.push_back(slot);
    float_type_ = type;
  }
  return slot;
}

Slot Decoder::find(const syntax::Operand& operand, Type type) {
  if (operand.kind == Kind::kNumber)
    return constant(operand.number.as(type));
  if (operand.kind == Kind::kName && !operand.negated) {
    const Value value = builder_.resolve(operand.name);
    const uint64_t offset = value.offset + operand.number.bits;
    if (value.is_predicate == (type == Type::kPred)) {
      if (value.space == Space::kRegister && offset == 0)
        return value.slot;
      if (value.space != Space::kRegister && value.space != Space::kLocal)
        return constant(offset);
    }
  }
  reject("{} cannot read the operand '{}'", source_.opcode, operand.name);
}

Slot Decoder::condition(size_t index) {
  syntax::Operand plain = operand(index);
  modes.negate = std::exchange(plain.negated, false);
  return source(plain, Type::kPred);
}

Slot Decoder::destination(const syntax::Operand& operand, Type type) {
  if (operand.name == "_")
    return kDiscardSlot;
  const Slot slot = find(operand, type);
  if (slot.bank != Slot::kFrame)
    reject("{} can write only to a register", source_.opcode);
  return destinations_.emplace_back(slot);
}

std::pair<Slot, Slot> Decoder::destinations(size_t index, Type type) {
  const syntax::Operand& both = operand(index);
  if (both.kind != Kind::kPair)
    return {destination(both, type), kDiscardSlot};
  return {destination(both.parts[0], type), destination(both.parts[1], Type::kPred)};
}

void Decoder::take_elements() { modes.elements = take("v4") ? 4 : 1 + take("v2"); }

std::vector<Slot> Decoder::elements(size_t index, Type type, Use use) {
  const syntax::Operand& whole = operand(index);
  std::vector<Slot> slots;
  for (const syntax::Operand& part :
       whole.kind == Kind::kVector ? std::span(whole.parts) : std::span(&whole, 1))
    slots.push_back(use == Use::kRead ? source(part, type) : destination(part, type));
  if (whole.kind == Kind::kName && modes.elements > 1)
    while (slots.size() < builder_.resolve(whole.name).elements)
      slots.push_back({.index = slots.back().index + 1U});
  require(slots.size() == modes.elements);
  return slots;
}

Slot Decoder::constant(uint64_t bits) { return builder_.linker().constant(bits); }

Instruction& Decoder::emit(Handler handler, std::initializer_list<Slot> operands, int64_t offset) {
  Instruction instruction{.run = handler, .offset = offset, .modes = modes};
  std::ranges::copy(operands, instruction.operands.begin());
  if (!source_.guard.empty()) {
    instruction.guard = source({.name = source_.guard}, Type::kPred);
    instruction.is_guarded = true;
    instruction.guard_negated = source_.guard_negated;
  }
  return builder_.append(instruction);
}

Instruction& Decoder::emit_simple(Handler handler, size_t sources) {
  expect_operands(sources + 1);
  Instruction& instruction = emit(handler, {destination(0, modes.type)});
  for (size_t i = 1; i <= sources; ++i)
    instruction.operands[i] = source(i, modes.type);
  return instruction;
}

void Decoder::unsupported() const {
  reject("the software GPU does not support the instruction {}", source_.opcode);
}

}  // namespace tenure::sim::ptx
