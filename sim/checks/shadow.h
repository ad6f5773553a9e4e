#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "sim/checks/byte_set.h"
#include "sim/checks/mappings.h"
#include "sim/checks/stamp.h"
#include "sim/core/types.h"

namespace tenure::sim::checks {

/// The stamps of some bytes that have always been accessed together.
struct Cell {
  uint64_t offset;
  uint32_t bytes;
  Stamp& write;  ///< The last plain write since the bytes were last copied.
  Stamp& read;   ///< A read or an atomic access since then.
};

/// A recent copy, kept for the kernels that it may race with.
struct RecentCopy {
  uint64_t work = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  Access access = Access::kRead;
  std::shared_ptr<const Clause> clause;  ///< If it is a `target update`.
};

/// What the checks know of one allocation, or of a team's shared memory. Thread-safe.
///
/// Stamps lie in flat arrays, so that a warp's run of elements is a run of stamps. A cell starts as
/// large as the first access, up to eight bytes, and splits when only a part of it is accessed.
class Shadow {
 public:
  struct Level {
    int shift = 0;
    std::shared_ptr<Stamp[]> writes;
    std::shared_ptr<Stamp[]> reads;
  };
  /// In place of a write: the next level has the stamps. It is later than any time.
  static constexpr Stamp kSplit = INT64_MAX;

  enum class Contents { kUnset, kSet };
  Shadow(Address base, uint64_t bytes, const std::byte* data, Contents contents);

  /// The coarsest cells. The first access decides on their size.
  const Level& top(uint32_t access_bytes) {
    const Level* const level = top_.load(std::memory_order_acquire);
    return level != nullptr ? *level : choose_top(access_bytes);
  }

  /// Visits cells that make up the range exactly, splitting those at its ends.
  template <class Visit>
  void for_cells_of(uint64_t offset, uint32_t count, const Visit& visit) {
    walk<true>(top(count), offset, offset + count, visit);
  }
  /// Visits the cells that overlap the range, if a kernel has ever been here.
  template <class Visit>
  void scan(uint64_t offset, uint64_t count, const Visit& visit) {
    if (const Level* const level = top_.load(std::memory_order_acquire))
      walk<false>(*level, offset, std::min(offset + count, bytes), visit);
  }

  void note_size(uint32_t access_bytes) {
    if ((sizes_.load(std::memory_order_relaxed) >> access_bytes % 64 & 1) == 0)
      sizes_ |= uint64_t{1} << access_bytes % 64;
  }
  /// Bit N is set if a kernel has accessed N bytes at once.
  uint64_t sizes() const { return sizes_; }
  /// As far as the accesses tell, or zero.
  uint32_t element_bytes() const;

  const Address base;
  const uint64_t bytes;
  const std::byte* const data;

  /// No stamp of that kind is from a launch that began later than this. Atomics count as both.
  std::atomic<Time> last_written = 0;
  std::atomic<Time> last_read = 0;
  std::atomic<bool> has_splits = false;
  std::atomic<bool> is_mapped = false;

  /// If so, all its writers are seen, and `set_bytes` is kept.
  const bool can_be_unset;
  /// False only if every byte that the program may touch is set.
  std::atomic<bool> may_be_unset;
  ByteSet set_bytes;
  /// Unset bytes were copied in by a kernel, as the padding of a structure is.
  std::atomic<bool> holds_copied_gaps = false;

  std::mutex mutex;
  std::deque<RecentCopy> recent_copies;  ///< Under the mutex.

 private:
  const Level& choose_top(uint32_t access_bytes);
  void allocate(Level& level) const;
  void split(const Level& level, uint64_t index);

  template <bool kSplits, class Visit>
  void walk(const Level& level, uint64_t begin, uint64_t end, const Visit& visit) {
    for (uint64_t index = begin >> level.shift; index << level.shift < end; ++index) {
      const uint64_t first = index << level.shift;
      const uint64_t last = std::min(first + (uint64_t{1} << level.shift), bytes);
      Stamp& write = level.writes.get()[index];
      if (kSplits && (first < begin || last > end) && peek(write) != kSplit)
        split(level, index);
      if (peek(write) == kSplit)
        walk<kSplits>((&level)[1], std::max(first, begin), std::min(last, end), visit);
      else
        visit(Cell{first, static_cast<uint32_t>(last - first), write, level.reads.get()[index]});
    }
  }

  std::array<Level, 3> levels_ = {Level{3}, Level{2}, Level{0}};
  std::atomic<const Level*> top_ = nullptr;
  std::atomic<uint64_t> sizes_ = 0;
  std::mutex levels_mutex_;
};

/// Makes `latest` at least `time`.
inline void raise_to(std::atomic<Time>& latest, Time time) {
  for (Time known = latest.load(std::memory_order_relaxed);
       known < time && !latest.compare_exchange_weak(known, time);) {
  }
}

}  // namespace tenure::sim::checks
