#pragma once

// The launches so far, and which eras of time were theirs.

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "sim/checks/sites.h"
#include "sim/checks/stamp.h"
#include "sim/core/past.h"

namespace tenure::sim::checks {

/// What a stamp's time leads back to.
struct Launch {
  uint64_t work = 0;
  Past after;
  std::shared_ptr<Sites> sites;
  Dim3 teams;
  Dim3 threads;
  uint32_t warp_size = 0;
  bool hides_ordering = false;
  bool warps_are_threads = false;

  /// Its teams' first eras, in their order.
  Time begin = 0;
  Time end = 0;
  /// All earlier stamps are of launches that it follows. Mostly this is `begin`.
  Time settled = 0;

  /// "team 3, thread 17".
  std::string name_thread(uint64_t team, uint32_t thread) const;
};
using LaunchPtr = std::shared_ptr<const Launch>;

/// The team that made a stamp.
struct Author {
  LaunchPtr launch;
  uint64_t team = 0;

  const Site& site(Stamp stamp) const { return (*launch->sites)[site_of(stamp)]; }
  const Whereabouts& locate(Stamp stamp) const { return launch->sites->locate(site(stamp)); }
};

/// Thread-safe.
class WorkHistory {
 public:
  /// For a transfer.
  uint64_t number_work();
  /// `forget_stamps` is called if time has to start again, which it does only while nothing runs.
  LaunchPtr begin_launch(const KernelLaunch& kernel, const Past& after,
                         const std::function<void()>& forget_stamps);
  void end_launch();
  bool is_running() const;
  Time another_era(const Author& author);

  /// Nothing for a launch so old that it has been forgotten, and counts as ordered before all.
  std::optional<Author> author_of(Stamp stamp) const;
  /// The beginning of the first launch that is not in `past`, or else the present.
  Time settled_by(const Past& past) const;

 private:
  struct Eras {
    Time end = 0;
    Author first;
  };
  static constexpr size_t kMostEras = 1 << 16;

  Time take_eras(uint64_t count, const Author& first);
  Time find_settled(const Past& past) const;

  mutable std::mutex mutex_;
  uint64_t next_work_ = 0;
  Time now_ = kEra;
  int running_ = 0;
  std::map<Time, Eras> eras_;
  std::map<uint64_t, Time> beginnings_;  ///< By work.
  std::map<std::pair<const void*, std::string>, std::shared_ptr<Sites>> kernels_;
};

}  // namespace tenure::sim::checks
