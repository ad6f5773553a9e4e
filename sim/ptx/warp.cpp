// How a warp schedules its strands.

#include "sim/ptx/warp.h"

#include <algorithm>
#include <utility>

#include "sim/ptx/block.h"
#include "sim/ptx/rows.h"

namespace tenure::sim::ptx {
namespace {

constexpr int kBasicBlocksPerTurn = 4096;
/// A loop that spins on a plain load shows no polls.
constexpr uint32_t kTurnsBeforeDeferring = 1024;

uint64_t stack_limit_of(const Launch& launch) {
  return std::min<uint64_t>(launch.kernel.stack_bytes + launch.extra_stack_bytes, kMostLocalBytes);
}

void fill(Row* rows, Dim3 value) {
  fill_lanes(rows[0], value.x);
  fill_lanes(rows[1], value.y);
  fill_lanes(rows[2], value.z);
}

}  // namespace

Warp::Warp(Block& block, uint32_t first_thread)
    : block_(block),
      first_thread_(first_thread),
      stack_limit_(stack_limit_of(block.launch())),
      observer_(block.observer()),
      reports_runs_(observer_ != nullptr && observer_->counts_instructions()) {
  const Launch& launch = block.launch();
  // The decoder lets no instruction write outside the frame.
  banks_[Slot::kConstants] = const_cast<Row*>(launch.program.constants.data());
  banks_[Slot::kSpecials] = specials_.data();
  predicate_banks_[Slot::kConstants] = constant_predicates_.data();
  reserve_registers(launch.kernel.function->registers);
  reserve_local_memory(launch.kernel.function->frame_bytes);

  fill(&specials_[kBlockShape], launch.block);
  fill(&specials_[kGridShape], launch.grid);
  specials_[kWarpIndex].fill(first_thread / kWarpSize);
  specials_[kDynamicSharedBytes].fill(launch.dynamic_shared_bytes);
  specials_[kTotalSharedBytes].fill(launch.kernel.shared_bytes + launch.dynamic_shared_bytes);
  specials_[kMultiprocessorCount].fill(launch.footprint.multiprocessors);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Dim3 index = launch.block.at(thread(lane));
    const LaneMask self = only_lane(lane);
    specials_[kThreadIndex][lane] = index.x;
    specials_[kThreadIndex + 1][lane] = index.y;
    specials_[kThreadIndex + 2][lane] = index.z;
    specials_[kLaneIndex][lane] = lane;
    specials_[kLanesEqual][lane] = self;
    specials_[kLanesBelow][lane] = self - 1;
    specials_[kLanesUpTo][lane] = self | (self - 1);
    specials_[kLanesAbove][lane] = ~(self | (self - 1));
    specials_[kLanesFrom][lane] = ~(self - 1);
  }
}

void Warp::start(Dim3 block_index) {
  const Launch& launch = block_.launch();
  const uint64_t threads = launch.block.volume() - first_thread_;
  alive_ = threads < kWarpSize ? only_lane(threads) - 1 : kAllLanes;
  running_ = {.lanes = alive_, .next = launch.kernel.function->code.data()};
  select_frame(0);
  is_traced_ = observer_ != nullptr && observer_->watches_floats();
  fill_lanes(row(kFrameStartSlot), 0);
  fill_lanes(row(kFrameEndSlot), launch.kernel.function->frame_bytes);
  fill_lanes(row(kStackUsedSlot), launch.kernel.function->stack_bytes);
  fill(&specials_[kBlockIndex], block_index);
}

Warp::Turn Warp::run() {
  if (!unfinished_.empty()) [[unlikely]]
    for (const std::function<void()>& rest : std::exchange(unfinished_, {}))
      rest();
  return observer_ != nullptr ? take_turn<true>() : take_turn<false>();
}

template <bool kIsObserved>
Warp::Turn Warp::take_turn() {
  polls_ = 0;
  for (int done = 0; done < kBasicBlocksPerTurn; ++done) {
    if ((running_.lanes == 0 || (!ready_.empty() && running_.order() >= order_to_yield_)) &&
        !schedule())
      return done == 0 ? Turn::kBlocked : Turn::kWorked;

    // Only the last instruction of a basic block changes the strand.
    const LaneMask active = running_.lanes;
    const Instruction* const first = running_.next;
    const Instruction* next = first;
    do {
      const Instruction& instruction = *next;
      running_.next = ++next;
      LaneMask lanes = active;
      if (instruction.is_guarded) {
        lanes &= predicate(instruction.guard) ^ (instruction.guard_negated ? kAllLanes : 0);
        if (lanes == 0)
          continue;
      }
      if (kIsObserved && is_traced_) [[unlikely]]
        run_traced(instruction, lanes);
      else
        instruction.run(*this, instruction, lanes);
    } while (!next->starts_block);
    instructions_ += next - first;
    if (kIsObserved && reports_runs_)
      observer_->execute({first, static_cast<uint32_t>(next - first), active, index()});

    if (polls_ >= kPollsPerTurn) {
      running_.is_deferred = true;
      return Turn::kSpun;
    }
  }
  if (++full_turns_ % kTurnsBeforeDeferring == 0)
    running_.is_deferred = true;
  return Turn::kWorked;
}

void Warp::run_traced(const Instruction& instruction, LaneMask lanes) {
  LaneMask unset = 0;
  for_each_lane(instruction.computed, [&](unsigned operand) {
    const bool is_double = instruction.floats.source_type == Type::kF64 &&
                           (instruction.floats.sources >> operand & 1) != 0;
    unset |= lanes_unset(row(instruction.operands[operand]), is_double, lanes);
  });
  if (unset != 0)
    observer_->compute_with_unset(step(instruction, unset));
  if (instruction.floats.role != check::FloatRole::kNone && observer_->watches_floats())
    run_with_floats(instruction, lanes);
  else
    instruction.run(*this, instruction, lanes);
}

bool Warp::schedule() {
  if (running_.lanes != 0)
    make_ready(running_);
  if (ready_.empty())
    return false;
  const auto best = std::ranges::min_element(ready_, {}, &Strand::order);
  if (best->is_deferred)
    for (Strand& strand : ready_)
      strand.is_deferred = false;
  running_ = *best;
  *best = ready_.back();
  ready_.pop_back();
  select_frame(running_.first_register);

  order_to_yield_ = UINT64_MAX;
  for (const Strand& strand : ready_)
    order_to_yield_ = std::min(order_to_yield_, strand.is_deferred ? 0 : strand.order());
  return true;
}

void Warp::make_ready(Strand strand) {
  order_to_yield_ = std::min(order_to_yield_, strand.is_deferred ? 0 : strand.order());
  for (Strand& other : ready_) {
    if (other.next == strand.next && other.first_register == strand.first_register) {
      other.lanes |= strand.lanes;
      other.is_deferred |= strand.is_deferred;
      return;
    }
  }
  ready_.push_back(strand);
}

Warp::Strand Warp::split(LaneMask lanes) {
  running_.lanes &= ~lanes;
  return {lanes, running_.first_register, running_.next, running_.is_deferred};
}

void Warp::continue_at(LaneMask lanes, uint32_t first_register, const Instruction* next) {
  if (lanes == running_.lanes) {
    running_.first_register = first_register;
    running_.next = next;
    return select_frame(first_register);
  }
  running_.lanes &= ~lanes;
  make_ready({lanes, first_register, next, running_.is_deferred});
}

void Warp::exit(LaneMask lanes) {
  split(lanes);
  alive_ &= ~lanes;
  if (alive_ == 0)
    return block_.on_warp_exit();
  // Nobody waits for a thread that has exited.
  if (!waiting_.empty()) {
    settle_meetings();
    for (unsigned barrier = 0; barrier < kBarrierCount; ++barrier)
      settle_barrier(barrier);
  }
}

void Warp::fail(unsigned lane, FaultKind kind, Mistake mistake) {
  const Instruction& instruction = running_.next[-1];
  if (observer_ != nullptr && mistake.kind)
    observer_->mistake(step(instruction, only_lane(lane)), mistake, 0);
  throw Fault{kind, std::move(mistake), thread(lane), instruction.code};
}

void Warp::refuse_access(LaneMask lanes, Mistake mistake, Address address) {
  const Instruction& instruction = running_.next[-1];
  if (observer_ == nullptr || !observer_->mistake(step(instruction, lanes), mistake, address))
    throw Fault{FaultKind::kIllegalAddress, std::move(mistake), thread(std::countr_zero(lanes)),
                instruction.code};
}

}  // namespace tenure::sim::ptx
