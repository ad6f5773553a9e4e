#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "sim/core/memory_view.h"
#include "sim/ptx/launch.h"

namespace tenure::sim::ptx {

class Block;

inline constexpr unsigned kBarrierCount = 16;

/// Thrown to stop a kernel.
struct Fault {
  FaultKind kind;
  Mistake mistake;
  uint32_t thread = 0;  ///< Within its block.
  size_t module = 0;
  uint32_t ptx_line = 0;
};

/// Up to 32 threads. Those at the same instruction form a strand and run it together; strands
/// split at branches and join when they meet. As on hardware since Volta, a strand that spins or
/// waits does not hold up the others.
///
/// Each lane has its own column of the register stack, so strands in different calls can use the
/// same rows.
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
  LaneMask alive() const { return alive_; }
  void leave_barrier(unsigned barrier, BarrierVotes votes);
  void count_waiting(std::map<std::string, int>& threads_by_place) const;
  [[noreturn]] void fail_stuck(Mistake mistake);

  // For instructions: operands and memory.

  Row& row(Slot slot) { return banks_[slot.bank][slot.index]; }
  LaneMask predicate(Slot slot) { return static_cast<LaneMask>(row(slot)[0]); }
  void set_predicate(Slot slot, LaneMask lanes, LaneMask value) {
    row(slot)[0] = (predicate(slot) & ~lanes) | (value & lanes);
  }

  using Pointers = std::array<std::byte*, kWarpSize>;
  /// Checks each lane's access at the instruction's first operand, and finds its bytes.
  void locate(const Instruction& instruction, LaneMask lanes, unsigned bytes, Access access,
              Pointers& pointers);
  /// The same for one generic address, which need not be aligned.
  std::byte* locate(unsigned lane, Address address, unsigned bytes, Access access);

  /// Moves the end of a lane's frame, for alloca and its kin.
  void set_frame_end(unsigned lane, uint64_t end);

  Block& block() { return block_; }
  uint32_t thread(unsigned lane) const { return first_thread_ + lane; }
  [[noreturn]] void fail(unsigned lane, FaultKind kind, Mistake mistake);

  // For instructions: control. Each of these must end its basic block.

  void jump(LaneMask lanes, const Instruction* target);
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

 private:
  struct Strand {
    LaneMask lanes = 0;
    uint32_t first_register = 0;
    const Instruction* next = nullptr;
    bool is_deferred = false;  ///< It has been spinning, so it runs after all that have not.
  };
  struct Waiter {
    Strand strand;
    BarrierUse use;  ///< With kWarpMeeting as the barrier, for meet().
  };
  static constexpr unsigned kWarpMeeting = kBarrierCount;

  bool schedule();
  void run_basic_block();
  void make_ready(Strand strand);
  /// Takes lanes out of the running strand.
  Strand split(LaneMask lanes);
  void select_frame(uint32_t first_register);
  void reserve_registers(size_t count);
  void make_system_call(LaneMask lanes, const CallSite& site, SystemCall function);
  void copy_fields(unsigned lane, std::span<const Field> from, uint64_t from_frame,
                   std::span<const Field> to, uint64_t to_frame);
  std::byte* local_memory(unsigned lane) { return &local_memory_[lane * local_bytes_]; }
  std::byte* locate_local(unsigned lane, uint32_t offset, unsigned bytes, Access access);
  Window find_window(unsigned lane, Space space, Address address, unsigned bytes, Access access);
  void settle_meetings();
  void settle_barrier(unsigned barrier);
  /// Lets those of `lanes` go on that wait at `barrier`.
  void release(unsigned barrier, LaneMask lanes);

  Block& block_;
  const uint32_t first_thread_;
  const size_t local_bytes_;  ///< Of each lane.
  std::unique_ptr<std::byte[]> local_memory_;
  std::unique_ptr<Row[]> registers_;
  size_t register_capacity_ = 0;
  std::array<Row, kSpecialRegisterCount> specials_;
  std::array<Row*, Slot::kBankCount> banks_{};

  LaneMask alive_ = 0;
  Strand running_;
  std::vector<Strand> ready_;
  std::vector<Waiter> waiting_;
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
