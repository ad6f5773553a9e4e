#pragma once

#include <span>
#include <string>
#include <vector>

namespace tenure::sim::checks {

/// The constructs of a C or C++ file, going by its text. Barriers may be written or implied, and in
/// doubt there is one.
class SourceOutline {
 public:
  explicit SourceOutline(std::span<const std::string> lines);

  /// Whether a thread may pass one between a line and the next that it is seen at. A step
  /// back, or to the same line, is a turn of a loop.
  bool may_have_barrier_between(int from, int to) const;
  /// Whether the target region around `line` has any, or there is no such region.
  bool may_have_barrier_near(int line) const;
  /// Whether that region has `atomic read` or `atomic write`, which AMD's code does not show
  /// either.
  bool has_plain_atomic_near(int line) const;
  /// Whether only one thread of a team runs the line: it is in a region, but in nothing parallel.
  bool is_sequential(int line) const;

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
  std::vector<Lines> parallel_parts_;
  std::vector<int> plain_atomics_;
};

}  // namespace tenure::sim::checks
