#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "check/order/cell.h"
#include "check/order/clock.h"
#include "check/order/run_log.h"
#include "check/order/work.h"
#include "common/base/spin_lock.h"

namespace tenure::check {

/// Calls `visit(index, mask)` for the words of a bit set that hold the bits `begin` to `end`.
template <class Visit>
void for_each_word(uint32_t begin, uint32_t end, const Visit& visit) {
  for (uint32_t count = 0; begin < end; begin += count) {
    count = std::min(end - begin, 64 - begin % 64);
    visit(begin / 64, ~uint64_t{0} >> (64 - count) << begin % 64);
  }
}

/// The cells of one use in one page. Each stamp has an array, so that a warp's run of elements is a
/// run of stamps. An array is null until it is needed.
struct Plane {
  std::unique_ptr<Stamp[]> firsts;
  std::unique_ptr<Stamp[]> seconds;

  Cell at(size_t cell) const { return {firsts ? firsts[cell] : 0, seconds ? seconds[cell] : 0}; }
};

/// The stamps that some launches have left in a page, each of which follows the one before.
/// Launches that nothing orders get different layers, so that they never overwrite each other's
/// stamps.
struct Layer {
  LaunchPtr latest;
  std::array<Plane, kUses> planes;
  /// An atomic access has replaced that of another team. See RaceCheck::judge().
  bool has_merged_teams = false;
  /// The latest launch has stamps here, so its runs can no longer be logged.
  bool is_stamped = false;

  Plane& operator[](Use use) { return planes[static_cast<size_t>(use)]; }
  const Plane& operator[](Use use) const { return planes[static_cast<size_t>(use)]; }
};

/// The stamps of some kibibytes. Whoever looks at them holds `lock` until its own are in place, so
/// of two workers' accesses one always sees the other.
class Page {
 public:
  /// A cell is the most bytes that no access has divided: eight, four, two or one.
  int cell_shift() const { return cell_shift_; }
  size_t cells() const { return kPageBytes >> cell_shift_; }
  /// Makes cells so small that the range is whole cells.
  void fit(uint32_t offset, uint32_t bytes) {
    if (const int shift = std::countr_zero(offset | bytes); shift < cell_shift_)
      split_cells(shift);
  }

  /// Moves the launch's layer to the front. False if another's stamps had to make room for it.
  bool enter(const LaunchPtr& launch) {
    return (!layers.empty() && layers.front().latest == launch) || find_layer(launch);
  }
  /// Notes a run of the launch that has entered, in place of its stamps. False if it needs them.
  bool log(Use use, LoggedRun run, const Horizon& horizon) {
    return layers.size() == 1 && !layers.front().is_stamped &&
           log_.add(*this, *layers.front().latest, use, run, horizon);
  }
  /// Gives the logged runs their stamps. It must come before any look at cells or their size.
  void stamp_logged_runs() {
    if (layers.size() == 1 && !std::exchange(layers.front().is_stamped, true))
      log_.stamp_all(*this);
  }
  std::unique_ptr<Stamp[]> make_stamps() const { return std::make_unique<Stamp[]>(cells()); }
  void clear(uint32_t offset, uint32_t bytes);

  /// Whether one more plain read of the range can tell the launch nothing, since its crowds are of
  /// the whole launch already. Most reads of a table end here. It needs no lock.
  bool is_crowded(const Launch& launch, uint32_t offset, uint32_t bytes) const;
  /// The same for a few bytes, and the launch that begins at that epoch. It may fail to say so.
  bool is_crowded_element(Epoch launch, uint32_t offset, uint32_t bytes) const {
    const uint32_t first = offset / 4 % 64;
    const uint32_t words = (offset % 4 + bytes + 3) / 4;
    const uint64_t mask = (uint64_t{1} << words) - 1;
    return crowded_launch_.load(std::memory_order_acquire) == launch &&
           (crowded_words_[offset / 4 / 64].load(std::memory_order_acquire) >> first & mask) ==
               mask &&
           crowded_launch_.load(std::memory_order_relaxed) == launch;
  }
  void mark_crowded(const Launch& launch, uint32_t offset, uint32_t bytes);
  /// After a write, reads are looked at again, so that each line that races is named.
  void unmark_crowded() {
    if (crowded_launch_.load(std::memory_order_relaxed) != 0)
      crowded_launch_.store(0, std::memory_order_relaxed);
  }

  SpinLock lock;
  std::vector<Layer> layers;

 private:
  static constexpr size_t kMostLayers = 32;

  void split_cells(int shift);
  bool find_layer(const LaunchPtr& launch);

  int cell_shift_ = 3;
  RunLog log_;
  /// By its first epoch.
  std::atomic<Epoch> crowded_launch_ = 0;
  /// A bit for each four bytes.
  std::array<std::atomic<uint64_t>, kPageBytes / 4 / 64> crowded_words_{};
};

/// What a reader acquires from an atomic variable: the releases of its last store and of the
/// updates since then.
struct ReleaseSequence {
  /// Of the latest release.
  LaunchPtr launch;
  bool has_several_launches = false;
  /// Those whose scope was the device.
  Clock of_device;
  /// All of each team's, by the team's key.
  std::unordered_map<Epoch, Clock> of_teams;
};

struct Copy : Work {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  /// A read or a write.
  Use use = Use::kRead;
  /// It moves nothing, but gives the memory back, which conflicts with any use as a write does.
  bool is_release = false;

  /// A release needs a promise only for `nowait` work. For the rest it is enough that the host has
  /// waited, since the order among the host's own threads is not all known.
  bool comes_after(const Work& earlier) const {
    const Promise* const theirs = earlier.after.promise.get();
    return follows(earlier) || (is_release && (theirs == nullptr || !theirs->is_deferred) &&
                                (!earlier.id || after.work.contains(*earlier.id)));
  }
};
using CopyPtr = std::shared_ptr<const Copy>;

/// The accesses to one allocation, or to a team's shared memory. Thread-safe.
class Shadow {
 public:
  explicit Shadow(uint64_t bytes) : pages_(bytes / kPageBytes + 1) {}
  ~Shadow();

  Page& page_at(uint64_t offset) {
    Page* const page = pages_[offset / kPageBytes].load(std::memory_order_acquire);
    return page != nullptr ? *page : add_page(offset / kPageBytes);
  }

  /// Calls `visit(page, start, begin, end)` for each page of the range that has stamps, with its
  /// lock held. The page starts at the offset `start`, and the other two count from there.
  using PageVisitor = std::function<void(Page&, uint64_t start, uint32_t begin, uint32_t end)>;
  void for_each_page(uint64_t offset, uint64_t bytes, const PageVisitor& visit);

  /// Forgets all accesses to the range, which has been given to someone new.
  void clear(uint64_t offset, uint64_t bytes);
  /// The stamp of a kernel's write to that byte, or zero.
  Stamp find_write(uint64_t offset);

  /// Guards what follows.
  std::mutex mutex;
  /// By offset.
  std::map<uint64_t, ReleaseSequence> sequences;
  /// Spares the lock to accesses of memory that has none.
  std::atomic<bool> has_sequences = false;
  /// Oldest first. Copies leave no stamps, since most memory is copied far more than it is raced
  /// on.
  std::vector<CopyPtr> copies;
  /// Work that follows all of these follows every copy that there was no room for.
  std::vector<CopyPtr> dropped_copies;

 private:
  Page& add_page(size_t index);

  std::vector<std::atomic<Page*>> pages_;
};

}  // namespace tenure::check
