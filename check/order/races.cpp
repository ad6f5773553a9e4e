#include "check/order/races.h"

#include "check/order/stamp_runs.h"

namespace tenure::check {
namespace {

using Answer = TeamOrder::Answer;

/// One use by the lanes of one instruction.
class RaceCheck {
 public:
  RaceCheck(TeamOrder& team, Shadow& shadow, const LaneAccess& access, Use use,
            RaceListener& listener)
      : team_(team),
        shadow_(shadow),
        access_(access),
        use_(use),
        listener_(listener),
        horizon_(access.is_in_shared_memory ? team.private_horizon() : team.horizon()) {}

  void check(LaneSet lanes) {
    team_.note_access(access_.warp, team_.launch().warps_are_threads ? 1 : lanes);
    if (use_ == Use::kRead && is_scattered(lanes))
      lanes = without_crowded(lanes);
    while (lanes != 0) {
      const Run run = take_run(lanes);
      lanes &= ~run.lanes;
      check(run);
    }
  }

 private:
  /// Lanes that take their bytes one after another within a page, or that all take the same.
  struct Run {
    LaneSet lanes;
    uint64_t offset;
    uint32_t bytes;
    bool is_uniform;
  };

  bool is_scattered(LaneSet lanes) const {
    const uint64_t span = access_.offset(last_of(lanes)) - access_.offset(first_of(lanes));
    return span > uint64_t{access_.bytes} * (last_of(lanes) - first_of(lanes));
  }

  /// Most scattered reads are of tables, and this spares them a run each.
  LaneSet without_crowded(LaneSet lanes) const {
    const Epoch launch = team_.launch().begin;
    for_each_in(lanes, [&](unsigned lane) {
      const uint64_t offset = access_.offset(lane);
      if (shadow_.page_at(offset).is_crowded_element(launch, offset % kPageBytes, access_.bytes))
        lanes &= ~only(lane);
    });
    return lanes;
  }

  Run take_run(LaneSet lanes) const {
    const unsigned first = first_of(lanes);
    const uint64_t offset = access_.offset(first);
    const uint32_t bytes = access_.bytes;
    const LaneAddresses& places = access_.places;
    if (places.addresses == nullptr && places.stride == 0)
      return {lanes, offset, bytes, true};

    const unsigned most = std::min<unsigned>(std::countr_one(lanes >> first),
                                             (kPageBytes - offset % kPageBytes) / bytes);
    const uint64_t stride = most > 1 ? access_.offset(first + 1) - offset : 0;
    unsigned count = 1;
    if (stride == bytes && places.addresses == nullptr)
      count = most;
    while (count < most && (stride == bytes || stride == 0) &&
           access_.offset(first + count) == offset + count * stride)
      ++count;
    return {~LaneSet{0} >> (64 - count) << first, offset, stride == bytes ? count * bytes : bytes,
            stride != bytes};
  }

  void check(const Run& run) {
    const uint32_t begin = run.offset % kPageBytes;
    const uint32_t bytes = std::min(run.bytes, kPageBytes - begin);
    // Only an access that is not aligned reaches into the next page.
    if (bytes != run.bytes) [[unlikely]]
      check_in_page({run.lanes, run.offset + bytes, run.bytes - bytes, true}, false);
    check_in_page({run.lanes, run.offset, bytes, run.is_uniform}, true);
  }

  void check_in_page(const Run& run, bool is_last_part) {
    Page& page = shadow_.page_at(run.offset);
    const uint32_t begin = run.offset % kPageBytes;
    if (use_ == Use::kRead && page.is_crowded(team_.launch(), begin, run.bytes))
      return;

    const std::lock_guard lock(page.lock);
    if (!page.enter(team_.self().launch))
      listener_.limit_reached(Limit::kUnorderedLaunches);
    if (is_write(use_))
      page.unmark_crowded();
    if (log(page, run) || stamp_quickly(page, run)) {
      if (is_last_part && is_write(use_))
        listener_.store(run.lanes);
      return;
    }
    for_each_in(run.lanes, [&](unsigned lane) {
      const uint64_t offset = run.is_uniform ? run.offset : access_.offset(lane);
      const uint32_t bytes = run.is_uniform ? run.bytes : access_.bytes;
      for (uint32_t at = 0; at < bytes; at += 1 << page.cell_shift())
        check_cell(page, offset + at, lane);
      if (is_last_part && is_write(use_))
        listener_.store(only(lane));
    });
  }

  static bool is_contended(const Run& run) {
    return run.is_uniform && first_of(run.lanes) != last_of(run.lanes);
  }

  /// Whether the horizon tells all that its threads know.
  bool is_simple(const Run& run) const {
    return (team_.lanes_with_clocks(access_.warp) & run.lanes) == 0 &&
           !team_.launch().warps_are_threads;
  }

  bool log(Page& page, const Run& run) {
    const auto begin = static_cast<uint16_t>(run.offset % kPageBytes);
    const uint32_t bytes = run.is_uniform ? run.bytes : access_.bytes;
    return !is_atomic(use_) && !access_.is_in_shared_memory && !is_contended(run) &&
           is_simple(run) && ((bytes | begin) & (bytes - 1)) == 0 &&
           page.log(use_,
                    {stamp_of(first_of(run.lanes)), begin, static_cast<uint16_t>(begin + run.bytes),
                     static_cast<uint8_t>(std::countr_zero(bytes))},
                    horizon_);
  }

  /// False if anything is in doubt. The page is then ready for a look at each cell.
  bool stamp_quickly(Page& page, const Run& run) {
    const Launch& launch = team_.launch();
    const uint32_t begin = run.offset % kPageBytes;
    page.stamp_logged_runs();
    page.fit(begin, run.is_uniform ? run.bytes : access_.bytes);
    if (!is_simple(run) || (is_contended(run) && may_conflict(use_, use_)) || is_team_atomic(use_))
      return false;
    for (size_t layer = 1; layer < page.layers.size(); ++layer)
      if (has_conflicting_planes(page.layers[layer]) && !is_before_launch(page.layers[layer]))
        return false;

    const uint32_t cells_per_lane =
        (run.is_uniform ? run.bytes : access_.bytes) >> page.cell_shift();
    if (!run.is_uniform && (cells_per_lane & (cells_per_lane - 1)) != 0)
      return false;
    if (use_ == Use::kRead && run.is_uniform && has_my_crowd(page, run))
      return true;
    StampRun stamps{.first_cell = begin >> page.cell_shift(),
                    .cells = run.bytes >> page.cell_shift(),
                    .cells_per_thread_log2 = run.is_uniform ? 31 : std::countr_zero(cells_per_lane),
                    .first = stamp_of(first_of(run.lanes)),
                    .warp_bits = warp_bits_of(launch.warp_size)};
    // Three lanes at one address do all that more would: they fill the cell and leave a crowd.
    const LaneSet rest = is_contended(run) ? run.lanes & (run.lanes - 1) : 0;
    const LaneSet others = rest != 0 ? (rest & -rest) | only(last_of(rest)) : 0;
    Stamping outcome = stamp_run(page, use_, stamps, horizon_);
    for_each_in(others, [&](unsigned lane) {
      stamps.first = stamp_of(lane);
      if (outcome == Stamping::kDone)
        outcome = stamp_run(page, use_, stamps, horizon_);
    });
    if (outcome == Stamping::kCrowded && use_ == Use::kRead)
      page.mark_crowded(launch, begin, run.bytes);
    return outcome != Stamping::kInDoubt;
  }

  /// Whether the cells of a read at one address already stand for all of my warp, at this epoch,
  /// and have no write of this launch. Loops that all threads go through together mostly end here.
  bool has_my_crowd(const Page& page, const Run& run) const {
    const Layer& layer = page.layers.front();
    const size_t first = run.offset % kPageBytes >> page.cell_shift();
    const Stamp mine = stamp_of(first_of(run.lanes));
    const Stamp warp_bits = warp_bits_of(team_.launch().warp_size);
    for (size_t cell = first; cell < first + (run.bytes >> page.cell_shift()); ++cell) {
      const Stamp second = layer[Use::kRead].at(cell).second;
      const Stamp least = ((second ^ mine) & warp_bits) == 0 ? kCrowdOfWarp : kCrowdOfTeam;
      if (epoch_of(second) != epoch_of(mine) || crowd_of(second) < least ||
          crowd_of(second) == kCrowdOfLaunch)
        return false;
      for (const Use use : {Use::kWrite, Use::kAtomicWrite, Use::kTeamAtomicWrite})
        if (const Cell write = layer[use].at(cell);
            std::max(write.first, write.second) >= horizon_.settled)
          return false;
    }
    return true;
  }

  bool has_conflicting_planes(const Layer& layer) const {
    for (size_t use = 0; use < kUses; ++use)
      if (layer.planes[use].firsts && may_conflict(use_, static_cast<Use>(use)))
        return true;
    return false;
  }

  bool is_before_launch(const Layer& layer) const { return team_.launch().follows(*layer.latest); }

  Stamp stamp_of(unsigned lane) const {
    return make_stamp(team_.now(), team_.thread_at(access_.warp, lane), access_.site);
  }

  /// The rule itself.
  void check_cell(Page& page, uint64_t offset, unsigned lane) {
    const size_t cell = offset % kPageBytes >> page.cell_shift();
    for (const Layer& layer : page.layers) {
      const bool is_own_layer = &layer == &page.layers.front();
      if (!is_own_layer && is_before_launch(layer))
        continue;
      for (size_t use = 0; use < kUses; ++use)
        if (layer.planes[use].firsts && may_conflict(use_, static_cast<Use>(use)))
          judge(layer, static_cast<Use>(use), cell, is_own_layer ? horizon_.settled : kTick,
                {lane, use_, offset, 1U << page.cell_shift(), 0, use_, team_.self()});
    }
    record(page, cell, lane);
  }

  /// Tells the listener of each stamp that the lane does not follow. Those before `settled` it
  /// does.
  void judge(const Layer& layer, Use their_use, size_t index, Epoch settled, const Conflict& mine) {
    const ThreadId thread = team_.thread_at(access_.warp, mine.lane);
    const Cell cell = layer[their_use].at(index);
    const bool are_atomic = is_atomic(use_) && is_atomic(their_use);
    bool has_conflict = false;
    bool is_unsure = false;
    for (const Stamp stamp : {cell.first, cell.second}) {
      if (stamp < settled)
        continue;
      const Answer answer = team_.follows(thread, stamp);
      if (answer == Answer::kForgotten) {
        listener_.limit_reached(Limit::kOldLaunch);
      } else if (are_atomic && team_.is_own(stamp)) {
        // These two get on, but this one may have replaced another team's, which would not.
        is_unsure |=
            crowd_of(stamp) == kCrowdOfLaunch || (answer == Answer::kNo && layer.has_merged_teams);
      } else if (answer == Answer::kYes) {
        is_unsure |= !team_.follows_crowd(thread, stamp);
      } else if (team_.may_follow_by_relay(stamp)) {
        listener_.limit_reached(Limit::kRelay);
      } else {
        has_conflict = true;
        listener_.conflict(
            {mine.lane, use_, mine.offset, mine.bytes, stamp, their_use, *team_.author_of(stamp)});
      }
    }
    if (is_unsure && !has_conflict)
      listener_.limit_reached(Limit::kCrowd);
  }

  void record(Page& page, size_t index, unsigned lane) {
    Layer& layer = page.layers.front();
    Plane& plane = layer[use_];
    const Cell old = plane.at(index);
    const Stamp mine = stamp_of(lane);
    const ThreadId thread = thread_of(mine);
    const auto follows = [&](Stamp stamp) {
      if (stamp < horizon_.settled)
        return true;
      const bool is_before =
          team_.follows(thread, stamp) == Answer::kYes && team_.follows_crowd(thread, stamp);
      layer.has_merged_teams |= is_before && is_atomic(use_) && !team_.is_own(stamp);
      return is_before;
    };
    Standing standing{follows(old.first), follows(old.second)};
    if (!standing.follows_first && !standing.follows_second) {
      const uint32_t warp_size = team_.launch().warp_size;
      standing.are_of_one_team =
          team_.author_of(old.first)->key() == team_.author_of(old.second)->key();
      standing.shares_team_with_second = team_.is_own(old.second);
      standing.shares_warp_with_second = thread_of(old.second) / warp_size == access_.warp;
    }

    const Cell cell = remember(old, mine, standing);
    if (!plane.firsts)
      plane.firsts = page.make_stamps();
    plane.firsts[index] = cell.first;
    if (!plane.seconds && cell.second != 0)
      plane.seconds = page.make_stamps();
    if (plane.seconds)
      plane.seconds[index] = cell.second;
  }

  TeamOrder& team_;
  Shadow& shadow_;
  const LaneAccess& access_;
  const Use use_;
  RaceListener& listener_;
  const Horizon horizon_;
};

constexpr Use atomic_use(Scope scope, bool writes) {
  if (scope == Scope::kTeam)
    return writes ? Use::kTeamAtomicWrite : Use::kTeamAtomicRead;
  return writes ? Use::kAtomicWrite : Use::kAtomicRead;
}

/// Whether the launch follows all that the sequence could tell it.
bool is_behind(const ReleaseSequence& sequence, const Launch& launch) {
  return sequence.launch.get() != &launch && !sequence.has_several_launches &&
         launch.follows(*sequence.launch);
}

}  // namespace

void check_plain(TeamOrder& team, Shadow& shadow, const LaneAccess& access, Use use,
                 RaceListener& listener) {
  // Whoever reads this value reads from no release.
  if (is_write(use) && shadow.has_sequences.load(std::memory_order_relaxed)) [[unlikely]] {
    const std::lock_guard lock(shadow.mutex);
    for_each_in(access.lanes, [&](unsigned lane) {
      shadow.sequences.erase(shadow.sequences.lower_bound(access.offset(lane)),
                             shadow.sequences.lower_bound(access.offset(lane) + access.bytes));
    });
  }
  RaceCheck(team, shadow, access, use, listener).check(access.lanes);
}

void check_atomic(TeamOrder& team, Shadow& shadow, const LaneAccess& access, Atomicity atomicity,
                  RaceListener& listener) {
  const Ordering ordering = atomicity.ordering;
  // Only one team can reach its shared memory, so there every scope is wide enough.
  const Scope reach = access.is_in_shared_memory ? Scope::kDevice : ordering.scope;
  const auto check = [&](LaneSet lanes) {
    for (const bool writes : {false, true})
      if (const LaneSet some =
              lanes & (writes ? atomicity.writing_lanes : ~atomicity.writing_lanes))
        RaceCheck(team, shadow, access, atomic_use(reach, writes), listener).check(some);
  };
  if (!releases(ordering.order) && !team.has_fenced() && !shadow.has_sequences)
    return check(access.lanes);

  const std::lock_guard lock(shadow.mutex);
  for_each_in(access.lanes, [&](unsigned lane) {
    const ThreadId thread = team.thread_at(access.warp, lane);
    const uint64_t offset = access.offset(lane);
    const auto sequence = shadow.sequences.find(offset);
    const bool has_news =
        sequence != shadow.sequences.end() && !is_behind(sequence->second, team.launch());
    if (atomicity.reads && has_news)
      team.read_from(sequence->second, thread, ordering);
    check(only(lane));
    if ((atomicity.writing_lanes & only(lane)) == 0)
      return;
    // An update goes on with the sequence, and a store begins another.
    if (!atomicity.reads)
      shadow.sequences.erase(offset);
    if (team.has_release(thread, ordering)) {
      ReleaseSequence& released = shadow.sequences[offset];
      if (!has_news)
        released = {};
      released.has_several_launches |= released.launch && released.launch != team.self().launch;
      released.launch = team.self().launch;
      team.release_to(released, thread, ordering);
      shadow.has_sequences = true;
    }
  });
}

}  // namespace tenure::check
