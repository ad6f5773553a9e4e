#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "sim/core/memory_view.h"
#include "sim/lanes/access_history.h"
#include "sim/ptx/addresses.h"
#include "sim/ptx/launch.h"

namespace tenure::sim::ptx {

class Block;

inline constexpr unsigned kBarrierCount = 16;

/// Thrown to stop a kernel.
struct Fault {
  FaultKind kind = FaultKind::kTrap;
  Mistake mistake;
  uint32_t thread = 0;  ///< Within its block.
  CodeAddress code = 0;
  uint64_t block = 0;
};

/// Up to 32 threads. Those at the same instruction form a strand and run it together; strands
/// split at branches and join when they meet. As on hardware since Volta, a strand that spins or
/// waits does not hold up the others.
///
/// Each lane has its own column of the register stack, so strands in different calls can use the
/// same rows. Local memory is rows too, so that lanes at one offset reach it as they do a register.
class Warp {
 public:
  Warp(Block& block, uint32_t first_thread);

  // For the block.

  enum class Turn { kBlocked, kSpun, kWorked };
  struct BarrierVotes {
    uint32_t threads = 0;
    uint32_t votes = 0;
  };

  void start(Dim3 block_index);
  /// Runs for a bounded time.
  Turn run();
  uint64_t instructions() const { return instructions_; }
  LaneMask alive() const { return alive_; }
  void leave_barrier(unsigned barrier, BarrierVotes votes);
  void count_waiting(std::map<std::string, int>& threads_by_place) const;
  [[noreturn]] void fail_stuck(Mistake mistake);
  Team::CallStack call_stack(const WarpStep& step) const;
  void add_positions(std::vector<Team::Position>& positions) const;
  /// The lanes that wait at `barrier` for its present round.
  LaneMask waiting_at(unsigned barrier) const;

  // For instructions: operands and memory.

  Row& row(Slot slot) { return banks_[slot.bank][slot.index]; }
  LaneMask predicate(Slot slot) const { return predicate_banks_[slot.bank][slot.index]; }
  void set_predicate(Slot slot, LaneMask lanes, LaneMask value) {
    LaneMask& bits = predicate_banks_[Slot::kFrame][slot.index];
    bits = (bits & ~lanes) | (value & lanes);
  }

  /// The generic addresses of a lane's frames. The bytes are in local_row().
  Window local_window(unsigned lane) {
    return {window_base(Space::kLocal), row(kFrameEndSlot)[lane]};
  }
  Row& local_row(uint64_t offset) { return local_memory_[offset / 8]; }
  std::byte* local_byte(unsigned lane, uint64_t offset) {
    return reinterpret_cast<std::byte*>(&local_row(offset)[lane]) + offset % 8;
  }
  /// Moves the end of a lane's frame, for alloca and its kin.
  void set_frame_end(unsigned lane, uint64_t end);
  /// The checked bytes of one aligned value at a generic address, for a system call.
  const std::byte* read(unsigned lane, Address address, unsigned bytes);

  Block& block() { return block_; }
  uint32_t thread(unsigned lane) const { return first_thread_ + lane; }
  [[noreturn]] void fail(unsigned lane, FaultKind kind, Mistake mistake);
  [[noreturn]] void fail_on_stack(unsigned lane, Address address, unsigned bytes, Access access);
  /// Fails, unless an observer lets the lanes go on.
  void refuse_access(LaneMask lanes, Mistake mistake, Address global_address);

  // For instructions: the observer, which is null unless checks are on.

  TeamObserver* observer() const { return observer_; }
  uint32_t index() const { return first_thread_ / kWarpSize; }
  WarpStep step(const Instruction& instruction, LaneMask lanes) const {
    return {instruction.code, lanes, index()};
  }
  bool is_traced() const { return is_traced_; }
  void start_tracing() { is_traced_ = true; }

  // For instructions: control. Each of these must end its basic block.

  void jump(LaneMask lanes, const Instruction* target) {
    if (lanes == running_.lanes)
      running_.next = target;
    else
      continue_at(lanes, running_.first_register, target);
  }
  void call(LaneMask lanes, const CallSite& site, const Function& callee);
  void return_from_call(LaneMask lanes);
  void exit(LaneMask lanes);

  /// Waits until all the lanes in `members` have come to such an instruction or have exited, and
  /// then calls `finish`, which finds what each lane offered in offers().
  void meet(const Instruction& instruction, LaneMask lanes, const Row& members, Handler finish);
  Row& offers() { return offers_; }

  /// `finish`, if any, is called on release and finds the result in barrier_votes(). Lanes that
  /// only arrive go on once the rest of their warp has.
  struct BarrierUse {
    unsigned barrier = 0;
    uint32_t expected_threads = 0;
    LaneMask votes = 0;
    bool waits = true;
    Handler finish = nullptr;
  };
  void enter_barrier(LaneMask lanes, BarrierUse use);
  BarrierVotes barrier_votes() const { return barrier_votes_; }

  /// Says that the strand may be waiting for another thread. After enough of these, others run.
  void note_poll() { ++polls_; }
  /// Lets the others run now, as they would during a slow call.
  void give_way() { polls_ = kPollsPerTurn; }
  /// The same, and `rest` begins the next turn.
  void give_way_before(std::function<void()> rest) {
    unfinished_.push_back(std::move(rest));
    give_way();
  }
  AccessHistory& history() { return history_; }

 private:
  struct Strand {
    LaneMask lanes = 0;
    uint32_t first_register = 0;
    const Instruction* next = nullptr;
    bool is_deferred = false;  ///< It has been spinning, so it runs after all that have not.

    /// The lowest goes first. Deeper calls do, so that they catch up with lanes that skipped them.
    uint64_t order() const {
      return uint64_t{is_deferred} << 63 | uint64_t{~first_register << 1} << 31 | next->rank;
    }
  };
  struct Waiter {
    Strand strand;
    BarrierUse use;  ///< With kWarpMeeting as the barrier, for meet().
  };
  /// More than a compare-and-swap loop needs when all lanes contend, so that it stays converged.
  static constexpr int kPollsPerTurn = 2 * kWarpSize;
  static constexpr unsigned kWarpMeeting = kBarrierCount;

  Team::CallStack call_stack(CodeAddress code, unsigned lane, uint32_t depth) const;
  bool schedule();
  template <bool kIsObserved>
  Turn take_turn();
  void run_traced(const Instruction& instruction, LaneMask lanes);
  void run_with_floats(const Instruction& instruction, LaneMask lanes);
  void make_ready(Strand strand);
  /// Sends lanes of the running strand on in another frame.
  void continue_at(LaneMask lanes, uint32_t first_register, const Instruction* next);
  /// Takes lanes out of the running strand.
  Strand split(LaneMask lanes);
  void select_frame(uint32_t first_register) {
    banks_[Slot::kFrame] = &registers_[first_register];
    predicate_banks_[Slot::kFrame] = &predicates_[first_register];
  }
  void reserve_registers(size_t count);
  void reserve_local_memory(uint64_t bytes);
  /// Makes room for a frame that ends at `end`, or fails if hardware would have none for it.
  void extend_stack(unsigned lane, uint64_t end, uint64_t stack_used, const Function* callee);
  void make_system_call(LaneMask lanes, const CallSite& site, SystemCall function);
  void copy_fields(LaneMask lanes, std::span<const Field> from, uint64_t from_frame,
                   std::span<const Field> to, uint64_t to_frame);
  void settle_meetings();
  void settle_barrier(unsigned barrier);
  /// Lets those of `lanes` go on that wait at `barrier`.
  void release(unsigned barrier, LaneMask lanes);

  Block& block_;
  const uint32_t first_thread_;
  const uint64_t stack_limit_;  ///< For kStackUsedSlot.
  uint64_t local_bytes_ = 0;    ///< Of each lane, in `local_memory_`.
  TeamObserver* const observer_;
  const bool reports_runs_;
  bool is_traced_ = false;
  std::unique_ptr<Row[]> local_memory_;
  std::vector<Row> registers_;
  std::vector<LaneMask> predicates_;  ///< Numbered as the registers are.
  std::array<LaneMask, 2> constant_predicates_ = {0, kAllLanes};
  std::array<Row, kSpecialRegisterCount> specials_;
  std::array<Row*, Slot::kBankCount> banks_{};
  std::array<LaneMask*, Slot::kBankCount> predicate_banks_{};

  LaneMask alive_ = 0;
  Strand running_;
  std::vector<Strand> ready_;
  /// The running strand neither yields to nor joins a ready one while its order is below this.
  uint64_t order_to_yield_ = UINT64_MAX;
  std::vector<std::function<void()>> unfinished_;
  std::vector<Waiter> waiting_;
  AccessHistory history_;
  uint64_t instructions_ = 0;  ///< Executed, in all blocks so far.
  int polls_ = 0;
  uint32_t full_turns_ = 0;

  Row offers_{};
  std::array<LaneMask, kWarpSize> members_{};
  /// The lanes at each barrier, until the whole warp has come and the block is told; and those in
  /// meet().
  std::array<LaneMask, kBarrierCount + 1> arrived_{};
  BarrierVotes barrier_votes_;
};

}  // namespace tenure::sim::ptx
