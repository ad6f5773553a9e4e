#pragma once

// Most pages are only ever accessed in runs that plainly do not race. Such a run is noted as one
// entry, and its cells get their stamps only if something comes that needs a closer look. So an
// array costs time and memory by the warp's access, and not by the element.

#include <array>
#include <vector>

#include "check/order/work.h"

namespace tenure::check {

class Page;
struct Horizon;

inline constexpr uint32_t kPageBytes = 4096;

/// Consecutive bytes of a page, which consecutive threads access.
struct LoggedRun {
  /// The first thread's.
  Stamp stamp = 0;
  uint16_t begin = 0;
  uint16_t end = 0;
  uint8_t bytes_per_thread_log2 = 0;
  /// Which of its team's first epochs began at the latest barrier.
  uint8_t barrier = 0;
};

/// The plain reads and writes that a page's only layer has yet to get stamps for. The page's lock
/// guards it.
class RunLog {
 public:
  /// Notes the run, if it follows all that conflicts with it and there is room. The layer must
  /// have no stamp of this launch.
  [[nodiscard]] bool add(Page& page, const Launch& launch, Use use, LoggedRun run,
                         const Horizon& horizon);
  /// Makes the stamps that the runs would have left, and forgets the runs.
  void stamp_all(Page& page);

 private:
  /// A bit for each four bytes of the page.
  using Words = std::array<uint64_t, kPageBytes / 4 / 64>;

  /// Of one use and one launch, oldest first.
  struct Runs {
    Epoch launch_begin = 0;
    Epoch launch_end = 0;
    uint32_t warp_size = 0;
    /// Some are from after their team's first epochs.
    bool has_late = false;
    /// Some take only a part of a word.
    bool is_ragged = false;
    std::vector<LoggedRun> all;
    Words touched{};
  };

  static void stamp(Page& page, Use use, Runs& runs);
  void begin_launch(Page& page, const Launch& launch, Use use);

  /// By use. A launch's are dropped once later ones cover them, just as stamps would be replaced.
  std::array<Runs, 2> latest_;
  /// Oldest first.
  std::array<std::vector<Runs>, 2> earlier_;
};

}  // namespace tenure::check
