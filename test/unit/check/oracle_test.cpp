// On random traces, each lane's verdict is the oracle's, unless the model says that it has reached
// a limit. Whole warps make their accesses, in the shapes that take the model's fast paths.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <numeric>
#include <random>

#include "oracle.h"
#include "script.h"

namespace tenure::check {
namespace {

constexpr uint32_t kWarpSize = 4;
constexpr uint32_t kWarps = 2;
constexpr uint32_t kThreads = kWarps * kWarpSize;
constexpr uint32_t kTeams = 3;
constexpr uint32_t kLaunches = 4;

struct Counts {
  int clean = 0;
  int racing = 0;
  int unsure = 0;
};

class RandomTrace {
 public:
  RandomTrace(uint64_t seed, Counts& counts) : random_(seed), counts_(counts) {}

  void play() {
    for (uint32_t index = 0; index < launch_count_; ++index) {
      begin_launch(index);
      for (uint32_t steps = below(most_steps_); steps > 0; --steps)
        step(running_[below(running_.size())]);
    }
  }

 private:
  struct Running {
    TeamOrder* order;
    /// The oracle's number of its first thread.
    size_t first;
  };

  uint32_t below(size_t count) { return random_() % count; }
  bool one_in(uint32_t count) { return below(count) == 0; }

  static std::vector<size_t> threads(size_t first, size_t count) {
    std::vector<size_t> ids(count);
    std::iota(ids.begin(), ids.end(), first);
    return ids;
  }

  /// It follows some of the earlier launches, and runs beside those that have not ended.
  void begin_launch(uint32_t index) {
    constexpr size_t kAll = size_t{kTeams} * kThreads;
    Past after;
    for (uint32_t earlier = 0; earlier < index; ++earlier) {
      if (one_in(4))
        continue;
      const Past ended = script_.end(*launches_[earlier]);
      std::erase_if(running_, [&](const Running& team) { return team.first / kAll == earlier; });
      if (one_in(3))
        continue;
      after.join(ended);
      oracle_.meet(threads(earlier * kAll, kAll), threads(index * kAll, kAll));
    }
    launches_.push_back(script_.begin_launch(after, kTeams, kWarps));
    for (uint32_t team = 0; team < team_count_; ++team)
      running_.push_back(
          {&script_.team(launches_.back(), team), index * kAll + size_t{team} * kThreads});
  }

  Ordering any_ordering() {
    return {static_cast<MemoryOrder>(1 + below(4)), one_in(5) ? Scope::kTeam : Scope::kDevice};
  }

  void step(const Running& team) {
    const ThreadId thread = below(kThreads);
    const int key = static_cast<int>(below(2));
    if (one_in(5))
      return barrier(team);
    switch (synchronises_ ? below(10) : 9) {
      case 0: return meet_in_part(team);
      case 1: {
        const Ordering ordering = any_ordering();
        team.order->fence(thread, ordering);
        return oracle_.fence(team.first + thread, ordering);
      }
      case 2:
        team.order->lock(thread, key);
        oracle_.lock(team.first + thread, key);
        access(team, thread / kWarpSize, only(thread % kWarpSize), {});
        team.order->unlock(thread, key);
        return oracle_.unlock(team.first + thread, key);
      case 3:
      case 4:
      case 5: return access(team, below(kWarps), any_lanes(), any_ordering());
      default:
        return access(team, below(kWarps), any_lanes(),
                      !is_dense_ && one_in(8) ? kRelaxed : Ordering{});
    }
  }

  LaneSet any_lanes() { return one_in(2) ? only(kWarpSize) - 1 : 1 + below(only(kWarpSize) - 1); }

  void barrier(const Running& team) {
    // Some use up the team's first epochs.
    for (Epoch used = one_in(is_dense_ ? 2 : 10) ? 0 : kTeamEpochs; used < kTeamEpochs;
         used += kTick)
      team.order->tick();
    team.order->barrier();
    oracle_.meet(threads(team.first, kThreads), threads(team.first, kThreads));
  }

  void meet_in_part(const Running& team) {
    std::array<LaneSet, kWarps> arrived{};
    std::array<LaneSet, kWarps> waiting{};
    std::vector<size_t> arrived_ids;
    std::vector<size_t> waiting_ids;
    for (uint32_t warp = 0; warp < kWarps; ++warp) {
      arrived[warp] = one_in(3) ? 0 : any_lanes();
      waiting[warp] = one_in(4) ? 0 : arrived[warp];
      for_each_in(arrived[warp], [&](unsigned lane) {
        arrived_ids.push_back(team.first + warp * kWarpSize + lane);
      });
      for_each_in(waiting[warp], [&](unsigned lane) {
        waiting_ids.push_back(team.first + warp * kWarpSize + lane);
      });
    }
    team.order->barrier(arrived, waiting);
    oracle_.meet(arrived_ids, waiting_ids);
  }

  /// The bytes lie around the end of a page. Atomics mostly keep to words of their own.
  void access(const Running& team, uint32_t warp, LaneSet lanes, Ordering ordering) {
    const bool is_atomic = ordering.is_atomic();
    const uint32_t bytes = is_atomic || !one_in(4) ? 4 : 1 << below(5);
    const Address start = is_atomic != one_in(10) ? 0 : kPageBytes - 16;
    const auto any_address = [&] {
      return start + below(spread_) * (is_atomic || !one_in(20) ? bytes : 1);
    };
    std::array<Address, kWarpSize> addresses{};
    std::ranges::generate(addresses, any_address);
    const std::array<LaneAddresses, 4> shapes = {{{nullptr, addresses[0], 0},
                                                  {nullptr, addresses[0], bytes},
                                                  {nullptr, addresses[0], uint64_t{2} * bytes},
                                                  {addresses.data()}}};
    const LaneAccess made{warp, lanes, shapes[is_dense_ && !one_in(20) ? 1 : below(shapes.size())],
                          0, bytes};
    const bool writes = one_in(is_atomic ? 2 : write_rarity_);
    const bool reads = !writes || (is_atomic && !one_in(3));

    const Verdict verdict =
        is_atomic ? script_.atomic(*team.order, made, {ordering, reads, writes ? lanes : 0})
                  : script_.plain(*team.order, made, writes ? Use::kWrite : Use::kRead);
    RC_ASSERT(verdict.stored_lanes == (writes ? lanes : 0));
    for_each_in(lanes, [&](unsigned lane) {
      const bool races = oracle_.access(team.first + warp * kWarpSize + lane, made.offset(lane),
                                        bytes, ordering, reads, writes);
      const bool is_found = (verdict.racing_lanes & only(lane)) != 0;
      RC_ASSERT(races || !is_found);
      RC_ASSERT(is_found || !races || !verdict.limits.empty());
      ++(is_found ? counts_.racing : verdict.limits.empty() ? counts_.clean : counts_.unsure);
    });
  }

  std::mt19937_64 random_;
  Counts& counts_;
  // Each trace has a temper of its own, so that some have few races.
  const bool synchronises_ = !one_in(3);
  /// Launches that synchronise with each other reach Limit::kRelay, the more often the more there
  /// are.
  const uint32_t launch_count_ = synchronises_ ? kLaunches - 1 : kLaunches;
  const uint32_t team_count_ = 1 + below(kTeams);
  const uint32_t spread_ = 1 + below(8);
  /// Short launches of plain runs stay in the pages' logs.
  const bool is_dense_ = !synchronises_ && one_in(2);
  const uint32_t most_steps_ = is_dense_ ? 8 : 40;
  const uint32_t write_rarity_ = 2 + below(12);

  Script script_{kWarpSize};
  Oracle oracle_{size_t{kLaunches} * kTeams, kThreads};
  std::vector<std::shared_ptr<Launch>> launches_;
  std::vector<Running> running_;
};

TEST(Oracle, AgreesWithTheModel) {
  constexpr int kTracesPerCase = 20;
  Counts counts;
  EXPECT_TRUE(rc::check([&] {
    const uint64_t seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()));
    for (int trace = 0; trace < kTracesPerCase; ++trace)
      RandomTrace(seed + trace, counts).play();
  }));
  // Both verdicts must be common, and a limit rare, for that to have meant anything.
  EXPECT_GT(counts.racing, counts.clean / 10);
  EXPECT_GT(counts.clean, counts.racing / 2);
  EXPECT_LT(counts.unsure, counts.clean / 25);
}

}  // namespace
}  // namespace tenure::check
