// How a warp's lanes wait for each other and for their block.

#include <fmt/core.h>

#include "sim/ptx/block.h"
#include "sim/ptx/rows.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

void Warp::meet(const Instruction& instruction, LaneMask lanes, const Row& members,
                Handler finish) {
  // Mostly all the members are here already.
  const uint64_t first = members[std::countr_zero(lanes)];
  if ((first & alive_) == lanes && lanes_equal_to(members, first, lanes) == lanes)
    return finish(*this, instruction, lanes);

  LaneMask wanted = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    wanted |= members_[lane] = static_cast<LaneMask>(members[lane]);
    if ((members_[lane] & only_lane(lane)) == 0)
      fail(lane, FaultKind::kIllegalInstruction,
           {FindingKind::kBarrier,
            fmt::format("a warp operation's mask {:#010x} lacks its own thread", members_[lane])});
  });
  if ((wanted & alive_ & ~lanes) == 0)
    return finish(*this, instruction, lanes);
  arrived_[kWarpMeeting] |= lanes;
  waiting_.push_back({split(lanes), {.barrier = kWarpMeeting, .finish = finish}});
  settle_meetings();
}

void Warp::settle_meetings() {
  LaneMask& arrived = arrived_[kWarpMeeting];
  LaneMask complete = 0;
  for_each_lane(arrived, [&](unsigned lane) {
    if ((members_[lane] & alive_ & ~arrived) == 0)
      complete |= only_lane(lane);
  });
  arrived &= ~complete;
  release(kWarpMeeting, complete);
}

void Warp::enter_barrier(LaneMask lanes, BarrierUse use) {
  arrived_[use.barrier] |= lanes;
  use.votes &= lanes;
  waiting_.push_back({split(lanes), use});
  settle_barrier(use.barrier);
}

void Warp::settle_barrier(unsigned barrier) {
  if (arrived_[barrier] != alive_)
    return;
  arrived_[barrier] = 0;
  Block::Arrival arrival{.threads = static_cast<uint32_t>(std::popcount(alive_))};
  LaneMask passing = 0;
  for (const auto& [strand, use] : waiting_) {
    arrival.expected_threads = use.expected_threads;
    arrival.votes += std::popcount(use.votes);
    passing |= use.waits ? 0 : strand.lanes;
  }
  if (passing != 0)
    release(barrier, passing);
  block_.arrive(barrier, arrival, *this);
}

LaneMask Warp::waiting_at(unsigned barrier) const {
  LaneMask lanes = 0;
  for (const auto& [strand, use] : waiting_)
    lanes |= use.barrier == barrier ? strand.lanes : 0;
  return lanes & ~arrived_[barrier];
}

void Warp::leave_barrier(unsigned barrier, BarrierVotes votes) {
  barrier_votes_ = votes;
  // Lanes that only arrived may be back already, for the barrier's next round.
  release(barrier, ~arrived_[barrier]);
}

void Warp::release(unsigned barrier, LaneMask lanes) {
  for (auto& [strand, use] : waiting_) {
    const LaneMask released = use.barrier == barrier ? strand.lanes & lanes : 0;
    if (released == 0)
      continue;
    if (use.finish != nullptr) {
      select_frame(strand.first_register);
      use.finish(*this, strand.next[-1], released);
    }
    make_ready({released, strand.first_register, strand.next});
    strand.lanes &= ~released;
  }
  std::erase_if(waiting_, [](const Waiter& waiter) { return waiter.strand.lanes == 0; });
  select_frame(running_.first_register);
}

void Warp::count_waiting(std::map<std::string, int>& threads_by_place) const {
  for (const auto& [strand, use] : waiting_)
    threads_by_place[use.barrier == kWarpMeeting ? "a warp operation"
                                                 : fmt::format("barrier {}", use.barrier)] +=
        std::popcount(strand.lanes);
}

void Warp::fail_stuck(Mistake mistake) {
  running_ = waiting_.front().strand;
  select_frame(running_.first_register);
  fail(std::countr_zero(running_.lanes), FaultKind::kStuck, std::move(mistake));
}

}  // namespace tenure::sim::ptx
