#pragma once

// An instruction as the interpreter runs it: decoded once, and then applied to a warp at a time.

#include <array>
#include <bit>
#include <cstdint>

#include "sim/core/floats.h"
#include "sim/core/observer.h"
#include "sim/lanes/lanes.h"
#include "sim/ptx/types.h"

namespace tenure::sim::ptx {

inline constexpr unsigned kWarpSize = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};
constexpr LaneMask only_lane(unsigned lane) { return LaneMask{1} << lane; }

/// One register of a warp. Bits above a value's type mean nothing, so every reader truncates.
using Row = LaneArray<uint64_t, kWarpSize>;

/// An instruction's module, and its line in the PTX.
constexpr CodeAddress code_address(size_t module, uint32_t line) { return module << 32 | line; }

/// Where an operand is. Literals and special registers have rows too, so no instruction needs a
/// form for them. A predicate is a LaneMask, which lies apart from the rows.
struct Slot {
  enum Bank : uint32_t { kFrame, kConstants, kSpecials, kBankCount };

  Bank bank : 8 = kFrame;
  uint32_t index : 24 = 0;

  bool operator==(const Slot&) const = default;
};

/// The registers that every frame starts with.
inline constexpr Slot kCallSiteSlot{.index = 0};    ///< Where each lane returns to.
inline constexpr Slot kFrameStartSlot{.index = 1};  ///< The frame's extent in local memory.
inline constexpr Slot kFrameEndSlot{.index = 2};
inline constexpr Slot kCarrySlot{.index = 3};
inline constexpr Slot kScratchSlot{.index = 4};  ///< Between the steps of one PTX instruction.
inline constexpr Slot kDiscardSlot{.index = 5};
/// The Function. Unset in a kernel, like the first.
inline constexpr Slot kCalleeSlot{.index = 6};
/// The stack that this frame and its callers' would take on hardware.
inline constexpr Slot kStackUsedSlot{.index = 7};
inline constexpr uint32_t kReservedSlots = 8;

/// The first two constants, and the only ones that are predicates too.
inline constexpr Slot kZeroSlot{Slot::kConstants, 0};
inline constexpr Slot kAllOnesSlot{Slot::kConstants, 1};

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
  Ordering ordering;
  uint8_t variant = 0;  ///< Its meaning is the instruction's own.
  uint8_t elements = 1;
  bool flush : 1 = false;     ///< .ftz
  bool saturate : 1 = false;  ///< .sat
  bool relu : 1 = false;
  bool negate : 1 = false;        ///< The predicate among the sources.
  bool is_volatile : 1 = false;   ///< Only that, or a bypass of the cache, makes `ordering` atomic.
  bool has_no_order : 1 = false;  ///< An update that names none, and is no compare-and-swap.
  bool polls : 1 = false;         ///< A loop around it may be waiting for another thread.
};

/// For an observer that watches floats. The result is the first operand, and has Modes::type.
struct FloatOperands {
  check::FloatRole role = check::FloatRole::kNone;
  Type source_type = Type::kB32;
  uint8_t sources = 0;  ///< A bit for each operand.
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
  /// A bit for each operand that it computes with, and does not just move.
  uint8_t computed = 0;
  /// A bit for each whose old value nothing can read afterwards.
  uint8_t overwritten = 0;
  FloatOperands floats;
  /// Of its block. Lanes at a lower rank run first, so that they meet the others again.
  uint32_t rank = 0;
  CodeAddress code = 0;
  Handler inner = nullptr;  ///< What `run` wraps, if anything.
};

}  // namespace tenure::sim::ptx
