#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "sim/gfx9/instruction.h"

namespace tenure::sim::gfx9 {

/// The instruction that starts `bytes`, which may be anything. One that is malformed, cut short or
/// not implemented gets an opcode that fails when executed, and a size of at least four.
Instruction decode(std::span<const std::byte> bytes, Processor processor);

/// False for the opcode that stands in for what we lack.
bool is_implemented(const Instruction& instruction);

/// A range of machine code, decoded once. Immutable, so any thread may run it.
class Code {
 public:
  /// `address` is where the device sees the first of `bytes`.
  Code(std::span<const std::byte> bytes, uint64_t address, Processor processor);

  Code(Code&&) = default;

  Processor processor() const { return processor_; }
  std::span<const Instruction> instructions() const {
    return std::span(instructions_).first(instructions_.size() - 1);
  }

  uint64_t address_of(const Instruction& instruction) const {
    return address_ + instruction.offset;
  }

  /// Null if no instruction starts there.
  const Instruction* at(uint64_t address) const {
    const uint64_t offset = address - address_;
    if (offset % 4 != 0 || offset / 4 >= starts_.size() || starts_[offset / 4] == kInside)
      return nullptr;
    return &instructions_[starts_[offset / 4]];
  }

 private:
  static constexpr uint32_t kInside = UINT32_MAX;

  void expand_constants(Instruction& instruction);
  void mark_ends_of_runs();

  uint64_t address_;
  Processor processor_;
  /// In address order, then one that fails: a wave cannot run off the end.
  std::vector<Instruction> instructions_;
  std::map<uint64_t, std::array<Lanes, 2>> constant_rows_;
  /// For each word, the index of the instruction that starts there.
  std::vector<uint32_t> starts_;
};

}  // namespace tenure::sim::gfx9
