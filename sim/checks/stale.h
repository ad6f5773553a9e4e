#pragma once

// `stale`: a kernel reads bytes that the host has changed since they were sent.
//
// Bytes that no kernel has written since their last transfer equal the host's, unless the host has
// changed its own. So no copy of them is kept.

#include <map>
#include <vector>

#include "sim/checks/target.h"
#include "sim/checks/work_history.h"

namespace tenure::sim::checks {

/// Gives a target that starts with its mapping a host copy, if that needs to be and can be
/// compared.
void compare_with_host(Target& target);

/// One worker's.
class StaleCheck {
 public:
  /// Call it before the access is stamped. False if the bytes, or some near them, are stale.
  bool read(const Touch& touch, const Author& author);
  std::vector<Finding> take_findings() const;

 private:
  void report(const Touch& touch, const Author& author);

  std::map<std::pair<const Site*, const Target*>, Finding> findings_;
};

}  // namespace tenure::sim::checks
