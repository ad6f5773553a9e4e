#include "sim/checks/stamp_runs.h"

// These loops share stamps with other workers by plain accesses, each of which is indivisible on
// x86-64. A sanitizer is not ready when the loader chooses between clones.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define TENURE_VECTORISED [[gnu::no_sanitize("thread")]]
#else
#define TENURE_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif

namespace tenure::sim::checks {
namespace {

/// Whether `old` may be unordered with the access `mine`.
constexpr bool is_doubtful(Stamp old, Stamp mine, const Horizon& horizon) {
  const bool is_mine = ((old ^ mine) & kThreadMask) == 0;
  const bool is_ordered = horizon.is_in_era(old) & ((old < horizon.since_barrier) | is_mine);
  return (old >= horizon.settled) & !is_ordered;
}

/// The same for a write after the reads that `old` stands for.
constexpr bool are_reads_doubtful(Stamp old, Stamp mine, const Horizon& horizon) {
  return is_doubtful(old, mine, horizon) |
         ((old >= horizon.settled) & ((old & (kManyTeams | kManyThreads)) != 0));
}

/// Whether after_read() cannot serve.
constexpr bool is_read_unusual(Stamp old, const Horizon& horizon) {
  return (old >= horizon.settled) & (((old & kAtomic) != 0) | !horizon.is_simple);
}

/// Another team's read stays, since this team is then the likelier to write.
constexpr Stamp after_read(Stamp old, Stamp mine, const Horizon& horizon) {
  const Stamp many = ((old ^ mine) & kThreadMask) != 0 ? kManyThreads : old & kManyThreads;
  const Stamp in_team = mine | (old & kManyTeams) | (old >= horizon.since_barrier ? many : 0);
  const Stamp recent = horizon.is_in_era(old) ? in_team : old | kManyTeams;
  return old < horizon.settled ? mine : recent;
}

/// Consecutive cells, which consecutive threads access.
struct StampRun {
  Stamp* writes = nullptr;
  Stamp* reads = nullptr;
  size_t cells = 0;
  int cells_per_thread_log2 = 0;
  Stamp first = 0;
  /// False if no stamp of the other kind matters.
  bool may_conflict = true;
};

/// After a doubt, nothing has been changed. Each is better than the one before.
enum class Outcome { kDoubted, kStamped, kWidelyRead };

constexpr Stamp stamp_at(const StampRun& run, size_t cell) {
  return run.first + static_cast<Stamp>(cell >> run.cells_per_thread_log2 << kThreadShift);
}

TENURE_VECTORISED Outcome read_cells(const StampRun run, const Horizon horizon) {
  Stamp doubts = 0;
  Stamp changes = 0;
  if (run.may_conflict)
    for (size_t i = 0; i < run.cells; ++i)
      doubts |= Stamp{is_doubtful(run.writes[i], stamp_at(run, i), horizon)};
  // Data that many teams read is left alone, so that the workers' caches can share it.
  for (size_t i = 0; i < run.cells; ++i) {
    const Stamp old = run.reads[i];
    doubts |= Stamp{is_read_unusual(old, horizon)};
    changes |= Stamp{old < horizon.settled} | Stamp{horizon.is_in_era(old)} | (~old & kManyTeams);
  }
  if (doubts != 0)
    return Outcome::kDoubted;
  Stamp common_flags = kManyTeams;
  if (changes != 0)
    for (size_t i = 0; i < run.cells; ++i)
      common_flags &= run.reads[i] = after_read(run.reads[i], stamp_at(run, i), horizon);
  return common_flags != 0 ? Outcome::kWidelyRead : Outcome::kStamped;
}

TENURE_VECTORISED Outcome write_cells(const StampRun run, const Horizon horizon) {
  Stamp doubts = 0;
  Stamp any_read = 0;
  for (size_t i = 0; i < run.cells; ++i)
    doubts |= Stamp{is_doubtful(run.writes[i], stamp_at(run, i), horizon)};
  if (run.may_conflict) {
    for (size_t i = 0; i < run.cells; ++i) {
      doubts |= Stamp{are_reads_doubtful(run.reads[i], stamp_at(run, i), horizon)};
      any_read |= run.reads[i];
    }
  }
  if (doubts != 0)
    return Outcome::kDoubted;
  for (size_t i = 0; i < run.cells; ++i)
    run.writes[i] = stamp_at(run, i);
  if (any_read != 0)
    for (size_t i = 0; i < run.cells; ++i)
      run.reads[i] = 0;
  return Outcome::kStamped;
}

/// One access, whose size is a multiple of its cells'.
class Stamper {
 public:
  Stamper(const Touch& touch, Stamp first, const Shadow::Level& level, const Horizon& horizon,
          bool may_conflict)
      : touch_(touch),
        first_(first),
        writes_(level.writes.get()),
        reads_(level.reads.get()),
        shift_(level.shift),
        cells_(touch.access.bytes >> level.shift),
        horizon_(horizon),
        is_read_(touch.site.use == Use::kRead),
        may_conflict_(may_conflict) {}

  Stamped stamp() {
    const WarpAccess& access = touch_.access;
    if (access.addresses != nullptr && is_read_)
      stamp_rows();
    else if (is_read_ && touch_.is_uniform())
      note(touch_.lanes, stamp_lane(touch_.last_lane(), !std::has_single_bit(touch_.lanes)));
    else if (access.addresses == nullptr && are_neighbours(touch_.lanes))
      stamp_run(touch_.lanes, access.stride);

    for (uint64_t rest = touch_.lanes & ~seen_; rest != 0; rest &= rest - 1) {
      const Outcome outcome = stamp_lane(std::countr_zero(rest), false);
      if (outcome == Outcome::kDoubted)
        break;
      note(rest & -rest, outcome);
    }
    return stamped_;
  }

 private:
  void note(uint64_t lanes, Outcome outcome) {
    seen_ |= lanes;
    stamped_.lanes |= outcome >= Outcome::kStamped ? lanes : 0;
    stamped_.widely_read |= outcome == Outcome::kWidelyRead ? lanes : 0;
  }

  bool is_aligned(uint64_t offset) const { return offset >> shift_ << shift_ == offset; }

  /// In a collapsed loop, a warp may have the end of one row and the start of the next.
  void stamp_rows() {
    constexpr unsigned kShortest = 8;
    const WarpAccess& access = touch_.access;
    if (!are_neighbours(touch_.lanes))
      return;
    const unsigned end = touch_.last_lane() + 1;
    for (unsigned lane = touch_.first_lane(), misses = 0; lane + kShortest <= end && misses < 2;) {
      const unsigned first = lane++;
      const uint64_t stride = access.addresses[lane] - access.addresses[first];
      while (lane < end && access.addresses[lane] - access.addresses[lane - 1] == stride)
        ++lane;
      if (lane - first >= kShortest)
        stamp_run(~uint64_t{0} >> (64 - (lane - first)) << first, stride);
      else
        ++misses;
    }
  }

  /// Neighbouring lanes. It leaves them alone unless they take their cells in order.
  void stamp_run(uint64_t lanes, uint64_t stride) {
    const unsigned lowest = std::countr_zero(lanes);
    const size_t count = std::bit_width(lanes) - lowest;
    const uint64_t start = touch_.offset(lowest);
    if (!is_aligned(start))
      return;
    StampRun run{.writes = writes_ + (start >> shift_),
                 .reads = reads_ + (start >> shift_),
                 .cells = count,
                 .first = with_lane(first_, lowest),
                 .may_conflict = may_conflict_};
    if (stride == touch_.access.bytes && std::has_single_bit(cells_)) {
      run.cells *= cells_;
      run.cells_per_thread_log2 = std::countr_zero(cells_);
      note(lanes, is_read_ ? read_cells(run, horizon_) : write_cells(run, horizon_));
    } else if (is_read_ && stride == uint64_t{1} << shift_) {
      // The compiler has joined a stencil's loads, so that the lanes overlap.
      Outcome worst = Outcome::kWidelyRead;
      for (uint32_t i = 0; i < cells_; ++i, ++run.writes, ++run.reads)
        worst = std::min(worst, read_cells(run, horizon_));
      note(lanes, worst);
    }
  }

  Outcome stamp_lane(unsigned lane, bool stands_for_many) {
    const uint64_t offset = touch_.offset(lane);
    const Stamp mine = with_lane(first_, lane);
    Outcome worst = is_aligned(offset) ? Outcome::kWidelyRead : Outcome::kDoubted;
    for (uint64_t cell = offset >> shift_, end = cell + cells_;
         worst != Outcome::kDoubted && cell < end; ++cell)
      worst = std::min(worst,
                       is_read_ ? read_cell(cell, mine, stands_for_many) : write_cell(cell, mine));
    return worst;
  }

  Outcome read_cell(uint64_t cell, Stamp mine, bool stands_for_many) {
    const Stamp old = peek(reads_[cell]);
    if (is_read_unusual(old, horizon_))
      return Outcome::kDoubted;
    // A write by this very thread would still race with the other lanes.
    if (const Stamp write = may_conflict_ ? peek(writes_[cell]) : 0;
        is_doubtful(write, mine, horizon_) ||
        (stands_for_many && is_doubtful(write, mine ^ kThreadMask, horizon_)))
      return Outcome::kDoubted;
    const Stamp next = after_read(old, mine | (stands_for_many ? kManyThreads : 0), horizon_);
    if (next != old)
      poke(reads_[cell], next);
    return (next & kManyTeams) != 0 ? Outcome::kWidelyRead : Outcome::kStamped;
  }

  Outcome write_cell(uint64_t cell, Stamp mine) {
    const Stamp read = may_conflict_ ? peek(reads_[cell]) : 0;
    if (is_doubtful(peek(writes_[cell]), mine, horizon_) ||
        are_reads_doubtful(read, mine, horizon_))
      return Outcome::kDoubted;
    poke(writes_[cell], mine);
    if (read != 0)
      poke(reads_[cell], 0);
    return Outcome::kStamped;
  }

  const Touch& touch_;
  const Stamp first_;
  Stamp* const writes_;
  Stamp* const reads_;
  const int shift_;
  const uint32_t cells_;  ///< Of each lane.
  const Horizon horizon_;
  const bool is_read_;
  const bool may_conflict_;
  uint64_t seen_ = 0;
  Stamped stamped_;
};

}  // namespace

Stamped stamp_quickly(const Touch& touch, Stamp first, const TeamOrder& order) {
  const WarpAccess& access = touch.access;
  Shadow& shadow = *touch.target.shadow;
  const Shadow::Level& level = shadow.top(access.space == MemorySpace::kShared ? 4 : access.bytes);
  if (access.bytes >> level.shift << level.shift != access.bytes)
    return {};
  // A write must clear even old reads, or its result would look used.
  const bool may_conflict =
      touch.site.use == Use::kRead
          ? shadow.last_written.load(std::memory_order_relaxed) >= order.launch().settled ||
                shadow.has_splits.load(std::memory_order_relaxed)
          : shadow.last_read.load(std::memory_order_relaxed) != 0;
  return Stamper(touch, first, level, order.horizon(access.space), may_conflict).stamp();
}

}  // namespace tenure::sim::checks
