#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "sim/core/observer.h"
#include "sim/gfx9/fault.h"
#include "sim/gfx9/instruction.h"
#include "sim/lanes/access_history.h"

namespace tenure::sim {
class MemoryView;
}

namespace tenure::sim::gfx9 {

class Code;

/// After the accumulation registers come a few that no instruction names. They hold intermediate
/// results, and they keep the widest access to the last register in bounds.
inline constexpr unsigned kFirstSpareRegister = 2 * kFirstAccumulator;
inline constexpr unsigned kFirstOperandCopy = kFirstSpareRegister + 4;  ///< Two for each source.
inline constexpr unsigned kVectorRegisters = kFirstOperandCopy + 6;

/// The numbers of the lanes in a mask, for a range-based loop.
class ActiveLanes {
 public:
  explicit ActiveLanes(uint64_t mask) : mask_(mask) {}

  ActiveLanes begin() const { return *this; }
  static ActiveLanes end() { return ActiveLanes(0); }
  int operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const ActiveLanes&) const = default;

 private:
  uint64_t mask_;
};

/// What the waves of a work-group share. They all run on one host thread.
struct GroupMemory {
  MemoryView* global = nullptr;
  std::span<std::byte> lds;
  /// Set by an access that changes shared memory or could see someone else's change.
  bool saw_activity = false;
  TeamObserver* observer = nullptr;  ///< Null unless checks are on.
  Address arguments = 0;             ///< Of the kernel, which the observer does not hear of.
};

/// A wave's private memory. As on hardware, lanes are interleaved dword by dword.
struct Scratch {
  uint64_t address = 0;  ///< As the scratch descriptor and FLAT_SCRATCH see it.
  uint32_t bytes_per_lane = 0;
  Lanes* rows = nullptr;
};

/// The architectural state of 64 lanes. It owns none of the memory that it points to.
struct Wave {
  enum class State : uint8_t { kRunning, kAsleep, kAtBarrier, kEnded, kFaulted };

  /// By operand number, with room for the widest access to the last.
  std::array<uint32_t, 128 + 16> scalars = {};
  bool scc = false;
  bool indexes_registers = false;  ///< Between s_set_gpr_idx_on and s_set_gpr_idx_off.
  uint32_t mode = 0;
  Lanes* vectors = nullptr;  ///< kVectorRegisters of them.

  State state = State::kRunning;
  const Code* code = nullptr;
  /// While an instruction executes, and after it has faulted, this is the one after it.
  const Instruction* next = nullptr;

  GroupMemory* memory = nullptr;
  Scratch scratch;
  AccessHistory history;
  Fault fault;  ///< In the state kFaulted.

  // For the observer.
  uint32_t index = 0;  ///< Within the group.
  bool is_traced = false;
  /// The first instruction that has not been reported in a Run. Null if nobody counts them.
  const Instruction* run_start = nullptr;
  std::vector<const Instruction*> calls;  ///< Those that have not returned, outermost first.

  /// Executes at most `budget` instructions, and fewer if the state changes.
  /// It returns how many it has executed.
  unsigned run(unsigned budget);

  /// These stop the wave. The second is for what hardware calls an illegal instruction.
  [[gnu::cold]] void stop(Fault reason);
  [[gnu::cold]] void fail(std::string what);
  /// Stops the wave, unless an observer lets the lanes of a wrong access go on.
  [[gnu::cold]] void refuse_access(uint64_t lanes, Fault reason);

  /// The instruction that is executing, for the observer.
  WarpStep step(uint64_t lanes) const;

  template <class T>
  T scalar(unsigned index) const {
    T value;
    std::memcpy(&value, &scalars[index], sizeof value);
    return value;
  }
  template <class T>
  void set_scalar(unsigned index, T value) {
    std::memcpy(&scalars[index], &value, sizeof value);
  }
  uint64_t exec() const { return scalar<uint64_t>(kExec); }
  uint64_t vcc() const { return scalar<uint64_t>(kVcc); }
  /// Zero if none is active.
  int first_lane() const { return std::countr_zero(exec()) % kLanes; }
  bool keeps_f32_denormals() const { return (mode & 0x30) != 0; }
  /// Nothing but an instruction's own modifiers stands between its registers and its arithmetic.
  bool is_in_plain_mode() const { return !indexes_registers && keeps_f32_denormals(); }

  /// An integer from an operand that is the same in all lanes.
  template <class T>
  T read(const Operand& operand) const {
    if (operand.kind == Operand::Kind::kScalar)
      return scalar<T>(operand.index);
    return static_cast<T>(operand.kind == Operand::Kind::kConstant ? operand.constant
                                                                   : condition(operand.kind));
  }

  /// Any operand, without its modifiers.
  uint32_t read_lane(const Operand& operand, int lane) const {
    return operand.kind == Operand::Kind::kVector ? vectors[operand.index][lane]
                                                  : read<uint32_t>(operand);
  }
  Lanes read_lanes(const Operand& operand) const;

 private:
  bool condition(Operand::Kind kind) const;
  void execute_traced(const Instruction& instruction);
  void execute_with_floats(const Instruction& instruction);
  void report_unset_sources(const Instruction& instruction) const;
};

}  // namespace tenure::sim::gfx9
