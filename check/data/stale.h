#pragma once

// `stale`: a kernel reads bytes that the host has changed since they were sent, or that it sent in
// place of an earlier kernel's results.
//
// Bytes that no kernel has written since their last transfer equal the host's, unless the host has
// changed its own. So no copy of them is kept.

#include <map>
#include <vector>

#include "check/data/target.h"

namespace tenure::check {

/// Gives a target that starts with its mapping a host copy, if that needs to be and can be
/// compared.
void compare_with_host(Target& target);

/// One worker's.
class StaleCheck {
 public:
  /// Call it before the bytes are marked as written.
  void read(const Touch& touch, const Author& author);
  std::vector<Finding> take_findings() const;

 private:
  void report(const Touch& touch, const Author& author);
  void check_for_outdated(const Touch& touch, const Author& author);
  /// Counts one more read. The result is null unless it is the first of its site and target.
  Finding* count(const Touch& touch);

  std::map<std::pair<const Site*, const Target*>, Finding> findings_;
};

}  // namespace tenure::check
