#pragma once

#include <span>
#include <string>
#include <vector>

namespace tenure::sim::checks {

/// Where a C or C++ file has barriers, written or implied, going by its text. In doubt it has one.
class SourceBarriers {
 public:
  explicit SourceBarriers(std::span<const std::string> lines);

  /// Whether a thread may pass one on its way from a line to the next that it is seen at. A step
  /// back, or to the same line, is a turn of a loop.
  bool may_lie_between(int from, int to) const;
  /// Whether the target region around `line` has any, or there is no such region.
  bool may_lie_near(int line) const;
  /// Whether that region has `atomic read` or `atomic write`, which AMD's code does not show
  /// either.
  bool has_plain_atomic_near(int line) const;

 private:
  struct Lines {
    int first = 0;
    int last = 0;

    bool contains(int line) const { return first <= line && line <= last; }
  };

  bool has_barrier_in(Lines lines) const;

  /// Each is asked for at `first`, and comes after `last`.
  std::vector<Lines> barriers_;
  std::vector<Lines> loops_;
  std::vector<Lines> regions_;
  std::vector<int> plain_atomics_;
};

}  // namespace tenure::sim::checks
