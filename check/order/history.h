#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "check/order/work.h"

namespace tenure::check {

/// Hands out epochs, and remembers whose they are. Thread-safe.
class History {
 public:
  /// Some epochs of one launch.
  struct Span {
    Epoch begin = 0;
    Epoch end = 0;
    /// If they are a launch's first epochs, they are for each team in turn, and this is team zero.
    Author author;

    bool holds(Stamp stamp) const { return begin <= stamp && stamp < end; }
    Author author_of(Stamp stamp) const;
  };

  WorkId number(const WorkSet& after);

  /// Gives it its id and its teams' first epochs. False if there are none left, which takes
  /// thousands of millions of teams.
  [[nodiscard]] bool begin_launch(const std::shared_ptr<Launch>& launch);
  void end_launch(Launch& launch);
  /// For a team that has used its epochs up.
  Span more_epochs(const Author& author, Epoch count);

  /// Nothing if the launch is so old that it has been forgotten.
  std::optional<Span> span_of(Stamp stamp) const;

  /// `hearer` has read from a release of `speaker`, which it does not follow.
  void note_hearing(const LaunchPtr& hearer, const LaunchPtr& speaker);
  /// Whether such a read, other than between these two, could have carried order from one to the
  /// other.
  bool may_have_relayed(const LaunchPtr& from, const LaunchPtr& to) const;

 private:
  static constexpr size_t kMostSpans = 1 << 16;

  Span take(const Author& author, Epoch count);

  mutable std::mutex mutex_;
  WorkChains chains_;
  Epoch now_ = kTeamEpochs;
  std::map<Epoch, Span> spans_;
  std::set<std::pair<LaunchPtr, LaunchPtr>> hearings_;
};

}  // namespace tenure::check
