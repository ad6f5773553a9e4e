#pragma once

#include "sim/gfx9/instruction.h"

namespace tenure::sim::gfx9 {

/// Turns the source fields of one instruction into operands.
class OperandDecoder {
 public:
  /// `next_word` is the literal, should a field ask for one.
  explicit OperandDecoder(uint32_t next_word) : next_word_(next_word) {}

  /// `code` is a nine-bit source field.
  Operand decode(unsigned code, Type type);
  Operand literal(Type type);

  bool used_literal() const { return used_literal_; }
  /// False once a field had a reserved value.
  bool is_valid() const { return is_valid_; }

 private:
  uint32_t next_word_;
  bool used_literal_ = false;
  bool is_valid_ = true;
};

}  // namespace tenure::sim::gfx9
