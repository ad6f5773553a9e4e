#pragma once

// A decoded instruction. All encodings decode to this one form, with constants already expanded
// to their operand's type, so that execution never looks at bits.

#include <array>
#include <cstdint>

#include "sim/gfx9/opcode.h"

namespace tenure::sim::gfx9 {

/// Scalar registers with a meaning, by their operand number. Each pair starts at its low half.
inline constexpr unsigned kFlatScratch = 102;
inline constexpr unsigned kVcc = 106;
inline constexpr unsigned kM0 = 124;
inline constexpr unsigned kExec = 126;

/// Accumulation registers follow the ordinary vector registers.
inline constexpr unsigned kFirstAccumulator = 256;

/// Flat addresses whose high half is one of these name LDS and scratch, as on hardware.
inline constexpr uint32_t kSharedAperture = 0x1'0000;
inline constexpr uint32_t kPrivateAperture = 0x2'0000;

/// A part of a 32-bit register, numbered as SDWA does.
enum class Select : uint8_t { kByte0, kByte1, kByte2, kByte3, kWord0, kWord1, kDword };

/// What a write to a part of a register does to the rest, numbered as SDWA does.
enum class Unused : uint8_t { kZero, kSignExtend, kPreserve };

struct Operand {
  enum class Kind : uint8_t { kConstant, kScalar, kVector, kVccIsZero, kExecIsZero, kScc };

  Kind kind = Kind::kConstant;
  Select select = Select::kDword;
  bool sign_extend = false;
  bool absolute = false;
  bool negate = false;
  uint16_t index = 0;
  uint64_t constant = 0;

  static Operand scalar(unsigned index) { return {.kind = Kind::kScalar, .index = narrow(index)}; }
  static Operand vector(unsigned index) { return {.kind = Kind::kVector, .index = narrow(index)}; }
  static Operand of(uint64_t value) { return {.constant = value}; }

  bool is_modified() const { return select != Select::kDword || absolute || negate; }

 private:
  static uint16_t narrow(unsigned index) { return static_cast<uint16_t>(index); }
};

/// Data-parallel primitives: the first source comes from another lane.
struct LaneSwizzle {
  bool is_used = false;
  bool zero_out_of_range = false;
  uint8_t row_mask = 0;
  uint8_t bank_mask = 0;
  uint16_t control = 0;
};

/// VOP3P's modifiers, a bit for each source.
struct PackedModifiers {
  uint8_t select_low = 0;
  uint8_t select_high = 0;
  uint8_t negate_low = 0;
  uint8_t negate_high = 0;
};

struct Instruction {
  /// Never null: what we lack gets an opcode that fails when it is executed.
  const Opcode* opcode = nullptr;
  /// The opcode's, in the forms that suit this instruction and the host.
  Handler execute = nullptr;
  LaneFunction compute = nullptr;
  uint32_t offset = 0;  ///< From the start of the code.
  std::array<uint32_t, 2> words = {};
  uint8_t size = 4;

  Operand destination;
  /// Where a comparison or a carry goes.
  Operand mask_destination;
  /// The source that is a lane mask, once more; or the outcomes that make a comparison true.
  Operand mask_source;
  /// For memory instructions, see MemorySource.
  std::array<Operand, 4> sources;
  /// Each constant source of a vector opcode as a pair of registers, which the Code owns; or null.
  std::array<const Lanes*, 3> constant_rows = {};
  /// A branch's distance in words, a memory offset, or a program-control argument.
  int32_t immediate = 0;

  Unused unused = Unused::kZero;
  bool clamp = false;
  uint8_t output_scale = 0;  ///< 1 doubles, 2 quadruples, 3 halves.
  LaneSwizzle swizzle;
  PackedModifiers packed;

  bool returns_old_value = false;  ///< Of an atomic.
  bool is_coherent = false;        ///< An access that passes a cache by, as an atomic one does.
  /// It may branch or change EXEC, or a branch leads to the next.
  bool ends_run = false;
  bool has_buffer_index = false;
  bool has_buffer_offset = false;  ///< Also of a scratch instruction.
};

/// The places of a memory instruction's operands in Instruction::sources.
enum MemorySource {
  kAddress,     ///< Per lane.
  kData,        ///< What is stored or combined.
  kSecondData,  ///< For buffer and scalar instructions, the scalar offset.
  kBase,        ///< A scalar address or a buffer's descriptor.
};

}  // namespace tenure::sim::gfx9
