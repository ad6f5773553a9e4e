#pragma once

// The instruction set as data. A row gives an opcode's number, its mnemonic and its meaning; the
// decoder and the interpreter know nothing else about any single instruction.

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "sim/lanes/atomic_operation.h"
#include "sim/lanes/host_vectors.h"
#include "sim/lanes/lanes.h"

namespace tenure::sim::gfx9 {

inline constexpr int kLanes = 64;

/// One vector register.
using Lanes = LaneArray<uint32_t, kLanes>;

struct Instruction;
struct Wave;

enum class Processor : uint8_t { kGfx906, kGfx90a, kGfx942 };

/// The opcode spaces. VOP3 also encodes every opcode of VOPC, VOP2 and VOP1.
enum class Family : uint8_t {
  kSop2,
  kSopk,
  kSop1,
  kSopc,
  kSopp,
  kSmem,
  kVop2,
  kVop1,
  kVopc,
  kVop3,
  kVop3p,
  kDs,
  kFlat,
  kScratch,
  kGlobal,
  kBuffer,
};

/// An operand's type decides its width, and what constants and modifiers mean.
enum class Type : uint8_t { kNone, kMask, kU16, kI16, kF16, kU32, kI32, kF32, kU64, kI64, kF64 };

constexpr bool is_64_bit(Type type) { return type >= Type::kU64; }
constexpr bool is_16_bit(Type type) { return type >= Type::kU16 && type <= Type::kF16; }
constexpr bool is_float(Type type) {
  return type == Type::kF16 || type == Type::kF32 || type == Type::kF64;
}

using Handler = void (*)(Wave&, const Instruction&);

/// The arithmetic of a vector opcode, on whole registers. A 64-bit operand is two in a row, and a
/// source that is a lane mask is `mask`. It gives the mask that the opcode writes, if any.
using LaneFunction = uint64_t (*)(Lanes* result, const Lanes* a, const Lanes* b, const Lanes* c,
                                  uint64_t mask, uint64_t lanes);

struct Semantics {
  Handler execute = nullptr;
  Type result = Type::kNone;
  bool writes_mask = false;
  std::array<Type, 4> sources = {};
  Forms<LaneFunction> compute = {};
  Forms<LaneFunction> compute_clamped = {};
};

/// Irregularities of an opcode, as bits.
enum Trait : uint16_t {
  kOnlyGfx906 = 1 << 0,
  kFromGfx90a = 1 << 1,
  kAccumulates = 1 << 2,       ///< The destination is also the third source.
  kLiteralFactor = 1 << 3,     ///< A literal follows, and is the second source.
  kLiteralLast = 1 << 4,       ///< A literal follows, and is the last source.
  kScalarResult = 1 << 5,      ///< The destination field names a scalar register.
  kWritesExec = 1 << 6,        ///< A comparison that also sets EXEC.
  kSelectsHalves = 1 << 7,     ///< OP_SEL applies, and the destination's other half is kept.
  kFlushesDenormals = 1 << 8,  ///< In single precision, whatever the mode.
  kReadsAccumulator = 1 << 9,
  kWritesAccumulator = 1 << 10,
  kSaturates = 1 << 11,  ///< An integer operation that implements the clamp modifier.
  kFromGfx942 = 1 << 12,
  kBeforeGfx942 = 1 << 13,
  kTakesPairs = 1 << 14,  ///< A packed opcode whose halves are whole registers.
  kComputes = 1 << 15,    ///< It does more than move bits: see TeamObserver. The table sets it.
};

/// What a memory opcode moves, for each lane.
struct Transfer {
  enum class Half : uint8_t { kWhole, kLow, kHigh };

  uint8_t bytes = 0;
  bool is_signed = false;
  Half half = Half::kWhole;
  Atomic atomic = Atomic::kSwap;
};

struct Opcode {
  uint16_t number = 0;
  std::string_view name;
  Semantics semantics;
  uint16_t traits = 0;
  Transfer transfer;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// Immutable once built.
class OpcodeTable {
 public:
  static const OpcodeTable& get();

  /// Null if the processor has no such opcode, or we do not implement it.
  const Opcode* find(Processor processor, Family family, unsigned number) const;

  /// The table copies each row, its name included.
  void add(Family family, const Opcode& row);
  void add(Family family, std::span<const Opcode> rows);

 private:
  static constexpr size_t kFamilies = static_cast<size_t>(Family::kBuffer) + 1;
  static constexpr size_t kNumbers = 1024;

  std::deque<std::string> names_;
  std::deque<Opcode> rows_;
  /// One more than an index into rows_, by processor, family and number.
  uint16_t index_[3][kFamilies][kNumbers] = {};
};

// Each is defined in the file of its name.
void add_scalar_alu(OpcodeTable& table);
void add_program_control(OpcodeTable& table);
void add_vector_integer(OpcodeTable& table);
void add_vector_float(OpcodeTable& table);
void add_vector_compare(OpcodeTable& table);
void add_vector_packed(OpcodeTable& table);
void add_cross_lane(OpcodeTable& table);
void add_memory_instructions(OpcodeTable& table);

}  // namespace tenure::sim::gfx9
