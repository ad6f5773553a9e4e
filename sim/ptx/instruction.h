#pragma once

// An instruction as the interpreter runs it: decoded once, and then applied to a warp at a time.

#include <array>
#include <bit>
#include <cstdint>

#include "sim/core/floats.h"
#include "sim/ptx/types.h"

namespace tenure::sim::ptx {

inline constexpr unsigned kWarpSize = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};
constexpr LaneMask only_lane(unsigned lane) { return LaneMask{1} << lane; }

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// One register of a warp. Bits above a value's type mean nothing, so every reader truncates.
/// A predicate is a LaneMask in the first element.
using Row = std::array<uint64_t, kWarpSize>;

/// Those of `lanes` in which the row has `value`.
inline LaneMask lanes_equal_to(const Row& row, uint64_t value, LaneMask lanes) {
  LaneMask equal = 0;
  for_each_lane(lanes, [&](unsigned lane) { equal |= LaneMask{row[lane] == value} << lane; });
  return equal;
}

/// Where an operand is. Literals and special registers have rows too, so no instruction needs a
/// form for them.
struct Slot {
  enum Bank : uint32_t { kFrame, kConstants, kSpecials, kBankCount };

  Bank bank : 2 = kFrame;
  uint32_t index : 30 = 0;
};

/// The registers that every frame starts with.
inline constexpr Slot kCallSiteSlot{.index = 0};    ///< Where each lane returns to.
inline constexpr Slot kFrameStartSlot{.index = 1};  ///< The frame's extent in local memory.
inline constexpr Slot kFrameEndSlot{.index = 2};
inline constexpr Slot kCarrySlot{.index = 3};
inline constexpr Slot kScratchSlot{.index = 4};  ///< Between the steps of one PTX instruction.
inline constexpr Slot kDiscardSlot{.index = 5};
inline constexpr Slot kCalleeSlot{.index =
                                      6};  ///< The Function. Unset in a kernel, like the first.
inline constexpr uint32_t kReservedSlots = 7;

/// The rows of the bank of special registers. The first four have three each.
enum SpecialRegister : uint32_t {
  kThreadIndex = 0,
  kBlockShape = 3,
  kBlockIndex = 6,
  kGridShape = 9,
  kLaneIndex = 12,
  kWarpIndex,
  kLanesEqual,
  kLanesBelow,
  kLanesUpTo,
  kLanesAbove,
  kLanesFrom,
  kDynamicSharedBytes,
  kTotalSharedBytes,
  kMultiprocessorCount,
  kSpecialRegisterCount,
};

/// The modifiers that are looked at while running. Each family uses a few.
struct Modes {
  Type type = Type::kB32;
  Type source_type = Type::kB32;
  Rounding rounding = Rounding::kNearestEven;
  Space space = Space::kGeneric;
  uint8_t variant = 0;  ///< Its meaning is the instruction's own.
  uint8_t elements = 1;
  bool flush : 1 = false;     ///< .ftz
  bool saturate : 1 = false;  ///< .sat
  bool relu : 1 = false;
  bool negate : 1 = false;  ///< The predicate among the sources.
  bool polls : 1 = false;   ///< A loop around it may be waiting for another thread.
};

class Warp;
struct Instruction;

/// `lanes` is never empty.
using Handler = void (*)(Warp& warp, const Instruction& instruction, LaneMask lanes);

struct Instruction {
  Handler run = nullptr;
  std::array<Slot, 6> operands{};
  /// Added to an address; for a branch, the distance; for a call, the index of its CallSite.
  int64_t offset = 0;
  Modes modes;
  Slot guard;
  bool is_guarded = false;
  bool guard_negated = false;
  /// Diverged lanes are rescheduled only before such an instruction.
  bool starts_block = false;
  /// Of its block. Lanes at a lower rank run first, so that they meet the others again.
  uint32_t rank = 0;
  uint32_t line = 0;  ///< In the PTX.
};

}  // namespace tenure::sim::ptx
