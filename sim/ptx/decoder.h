#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "sim/ptx/instruction.h"
#include "sim/ptx/syntax.h"

namespace tenure::sim::ptx {

class FunctionBuilder;

/// Decodes one PTX instruction. The function for its mnemonic takes the modifiers that it knows
/// and emits code; a modifier that is left over makes the instruction unsupported, so none is
/// ignored by accident. Its errors are Rejections.
class Decoder {
 public:
  Decoder(FunctionBuilder& builder, const syntax::Instruction& source);

  void decode();

  /// Modifiers are named without their dot.
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  /// The index of the one that is there.
  std::optional<uint8_t> take_any(std::initializer_list<std::string_view> modifiers);
  uint8_t take_required(std::initializer_list<std::string_view> modifiers);
  /// The first type that is left. take_type() also puts it in the modes.
  Type next_type();
  Type take_type() { return modes.type = next_type(); }
  Space take_space();
  /// .rn and its kin, .ftz and .sat.
  void take_float_modes();

  size_t operand_count() const { return source_.operands.size(); }
  void expect_operands(size_t count) const;
  const syntax::Operand& operand(size_t index) const;

  /// A source of Type::kPred may be negated only through condition(), which sets modes.negate.
  Slot source(const syntax::Operand& operand, Type type);
  Slot source(size_t index, Type type) { return source(operand(index), type); }
  Slot condition(size_t index);
  Slot destination(const syntax::Operand& operand, Type type);
  Slot destination(size_t index, Type type) { return destination(operand(index), type); }
  /// "d" or "d|p", where p is a predicate.
  std::pair<Slot, Slot> destinations(size_t index, Type type);
  Slot constant(uint64_t bits);
  /// Takes .v2 or .v4 into modes.elements.
  void take_elements();
  /// That many, from "{a, b}", a vector register or a single operand.
  enum class Use { kRead, kWrite };
  std::vector<Slot> elements(size_t index, Type type, Use use);

  /// Appends code under this instruction's guard, with the current modes.
  Instruction& emit(Handler handler, std::initializer_list<Slot> operands, int64_t offset = 0);
  /// For the usual shape: one destination, and so many sources of modes.type.
  Instruction& emit_simple(Handler handler, size_t sources);

  [[noreturn]] void unsupported() const;
  void require(bool condition) const {
    if (!condition)
      unsupported();
  }

  FunctionBuilder& builder() { return builder_; }

  Modes modes;
  /// The sources that are named from now on are computed with. See TeamObserver.
  bool computes = false;

 private:
  Slot find(const syntax::Operand& operand, Type type);
  void mark_operands(std::span<Instruction> emitted) const;
  void mark_floats(Instruction& instruction) const;

  FunctionBuilder& builder_;
  const syntax::Instruction& source_;
  std::string_view mnemonic_;
  std::vector<std::string_view> modifiers_;
  std::vector<Slot> computed_;
  std::vector<Slot> destinations_;
  /// The sources of four or eight bytes that may hold floats.
  std::vector<Slot> floats_;
  Type float_type_ = Type::kB32;
};

struct Opcode {
  std::string_view mnemonic;
  void (*decode)(Decoder& decoder);
};

// The families, one to a file in instructions/.
std::span<const Opcode> asynchronous_opcodes();
std::span<const Opcode> bit_opcodes();
std::span<const Opcode> collective_opcodes();
std::span<const Opcode> compare_opcodes();
std::span<const Opcode> control_opcodes();
std::span<const Opcode> convert_opcodes();
std::span<const Opcode> floating_opcodes();
std::span<const Opcode> integer_opcodes();
std::span<const Opcode> memory_opcodes();

}  // namespace tenure::sim::ptx
