// How a warp schedules its strands, and makes calls.

#include "sim/ptx/warp.h"

#include <algorithm>
#include <cstring>

#include "sim/ptx/addresses.h"
#include "sim/ptx/block.h"

namespace tenure::sim::ptx {
namespace {

constexpr int kBasicBlocksPerTurn = 4096;
/// More than a compare-and-swap loop needs when all lanes contend, so that it stays converged.
constexpr int kPollsPerTurn = 2 * kWarpSize;
/// A loop that spins on a plain load shows no polls.
constexpr uint32_t kTurnsBeforeDeferring = 1024;

size_t local_bytes_for(const Launch& launch) {
  const uint64_t wanted = launch.kernel.stack_bytes + launch.extra_stack_bytes;
  return align_up(std::min<uint64_t>(wanted, kMostLocalBytes), 16);
}

void fill(Row* rows, Dim3 value) {
  rows[0].fill(value.x);
  rows[1].fill(value.y);
  rows[2].fill(value.z);
}

}  // namespace

Warp::Warp(Block& block, uint32_t first_thread)
    : block_(block),
      first_thread_(first_thread),
      local_bytes_(local_bytes_for(block.launch())),
      local_memory_(std::make_unique_for_overwrite<std::byte[]>(local_bytes_ * kWarpSize)) {
  const Launch& launch = block.launch();
  // The decoder lets no instruction write outside the frame.
  banks_[Slot::kConstants] = const_cast<Row*>(launch.program.constants.data());
  banks_[Slot::kSpecials] = specials_.data();
  reserve_registers(launch.kernel.function->registers);

  fill(&specials_[kBlockShape], launch.block);
  fill(&specials_[kGridShape], launch.grid);
  specials_[kWarpIndex].fill(first_thread / kWarpSize);
  specials_[kDynamicSharedBytes].fill(launch.dynamic_shared_bytes);
  specials_[kTotalSharedBytes].fill(launch.kernel.shared_bytes + launch.dynamic_shared_bytes);
  specials_[kMultiprocessorCount].fill(launch.multiprocessors);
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
  row(kFrameStartSlot).fill(0);
  row(kFrameEndSlot).fill(launch.kernel.function->frame_bytes);
  fill(&specials_[kBlockIndex], block_index);
}

Warp::Turn Warp::run() {
  polls_ = 0;
  for (int done = 0; done < kBasicBlocksPerTurn; ++done) {
    if ((running_.lanes == 0 || !ready_.empty()) && !schedule())
      return done == 0 ? Turn::kBlocked : Turn::kWorked;
    run_basic_block();
    if (polls_ >= kPollsPerTurn) {
      running_.is_deferred = true;
      return Turn::kSpun;
    }
  }
  if (++full_turns_ % kTurnsBeforeDeferring == 0)
    running_.is_deferred = true;
  return Turn::kWorked;
}

inline void Warp::run_basic_block() {
  do {
    const Instruction& instruction = *running_.next++;
    LaneMask lanes = running_.lanes;
    if (instruction.is_guarded) {
      lanes &= predicate(instruction.guard) ^ (instruction.guard_negated ? kAllLanes : 0);
      if (lanes == 0)
        continue;
    }
    instruction.run(*this, instruction, lanes);
  } while (!running_.next->starts_block);
}

bool Warp::schedule() {
  if (running_.lanes != 0)
    make_ready(running_);
  if (ready_.empty())
    return false;
  // Deeper calls go first, so that they catch up with the lanes that skipped them.
  const auto best = std::ranges::min_element(ready_, {}, [](const Strand& strand) {
    return std::tuple(strand.is_deferred, ~strand.first_register, strand.next->rank);
  });
  if (best->is_deferred)
    for (Strand& strand : ready_)
      strand.is_deferred = false;
  running_ = *best;
  *best = ready_.back();
  ready_.pop_back();
  select_frame(running_.first_register);
  return true;
}

void Warp::make_ready(Strand strand) {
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

void Warp::select_frame(uint32_t first_register) {
  banks_[Slot::kFrame] = &registers_[first_register];
}

void Warp::reserve_registers(size_t count) {
  if (count <= register_capacity_)
    return;
  const size_t capacity = std::max(count, 2 * register_capacity_);
  auto larger = std::make_unique<Row[]>(capacity);
  std::copy_n(registers_.get(), register_capacity_, larger.get());
  registers_ = std::move(larger);
  register_capacity_ = capacity;
  select_frame(running_.first_register);
}

void Warp::jump(LaneMask lanes, const Instruction* target) {
  if (lanes == running_.lanes) {
    running_.next = target;
    return;
  }
  Strand taken = split(lanes);
  taken.next = target;
  make_ready(taken);
}

void Warp::call(LaneMask lanes, const CallSite& site, const Function& callee) {
  if (callee.system_call != nullptr)
    return make_system_call(lanes, site, callee.system_call);

  const uint32_t first_register = running_.first_register + site.caller->registers;
  reserve_registers(size_t{first_register} + callee.registers);
  Row* const frame = &registers_[first_register];
  for_each_lane(lanes, [&](unsigned lane) {
    // Even an empty frame takes room, as a return address does, so that recursion is bounded.
    const uint64_t start = align_up(row(kFrameEndSlot)[lane] + 1, callee.frame_alignment);
    if (start + callee.frame_bytes > local_bytes_) {
      Mistake mistake = stack_overrun(start, callee.frame_bytes, Access::kWrite, local_bytes_);
      mistake.what = "stack overflow in a call of " + callee.name;
      fail(lane, FaultKind::kIllegalAddress, std::move(mistake));
    }
    frame[kCallSiteSlot.index][lane] = reinterpret_cast<uintptr_t>(&site);
    frame[kFrameStartSlot.index][lane] = start;
    frame[kFrameEndSlot.index][lane] = start + callee.frame_bytes;
    frame[kCalleeSlot.index][lane] = reinterpret_cast<uintptr_t>(&callee);
    copy_fields(lane, site.arguments, row(kFrameStartSlot)[lane], callee.parameters, start);
  });
  Strand called = split(lanes);
  called.first_register = first_register;
  called.next = callee.code.data();
  make_ready(called);
}

void Warp::return_from_call(LaneMask lanes) {
  if (running_.first_register == 0)
    return exit(lanes);
  // Lanes that were called from different places may have joined.
  const Row& sites = row(kCallSiteSlot);
  while (lanes != 0) {
    const unsigned first = std::countr_zero(lanes);
    const auto& site = *reinterpret_cast<const CallSite*>(sites[first]);
    const auto& callee = *reinterpret_cast<const Function*>(row(kCalleeSlot)[first]);
    const uint32_t first_register = running_.first_register - site.caller->registers;
    const Row& caller_frame = registers_[first_register + kFrameStartSlot.index];
    const LaneMask group = lanes_equal_to(sites, sites[first], lanes);
    for_each_lane(group, [&](unsigned lane) {
      copy_fields(lane, callee.results, row(kFrameStartSlot)[lane], site.results,
                  caller_frame[lane]);
    });
    lanes &= ~group;
    Strand returned = split(group);
    returned.first_register = first_register;
    returned.next = &site.caller->code[site.resume_at];
    make_ready(returned);
  }
}

/// A call through a pointer may pass more or wider arguments than the function takes.
void Warp::copy_fields(unsigned lane, std::span<const Field> from, uint64_t from_frame,
                       std::span<const Field> to, uint64_t to_frame) {
  std::byte* const memory = local_memory(lane);
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i)
    std::memcpy(memory + to_frame + to[i].offset, memory + from_frame + from[i].offset,
                std::min(from[i].bytes, to[i].bytes));
}

void Warp::make_system_call(LaneMask lanes, const CallSite& site, SystemCall function) {
  for_each_lane(lanes, [&](unsigned lane) {
    std::byte* const frame = local_memory(lane) + row(kFrameStartSlot)[lane];
    std::array<uint64_t, 5> arguments{};
    for (size_t i = 0; i < std::min(arguments.size(), site.arguments.size()); ++i)
      std::memcpy(&arguments[i], frame + site.arguments[i].offset,
                  std::min(site.arguments[i].bytes, 8U));
    const uint64_t result = function(*this, lane, arguments);
    if (!site.results.empty())
      std::memcpy(frame + site.results[0].offset, &result, std::min(site.results[0].bytes, 8U));
  });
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
  const Function* const function = running_.first_register == 0
                                       ? block_.launch().kernel.function
                                       : reinterpret_cast<const Function*>(row(kCalleeSlot)[lane]);
  throw Fault{kind, std::move(mistake), thread(lane), function->module, running_.next[-1].line};
}

}  // namespace tenure::sim::ptx
