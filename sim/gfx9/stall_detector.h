#pragma once

#include <span>
#include <vector>

#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {

/// Proves that a group is stuck, with no timeout to guess: if its registers and stacks come back
/// to an earlier state while it neither changes its shared memory nor looks at any other, they will
/// for ever.
class StallDetector {
 public:
  /// Memory has played a part, so earlier states prove nothing.
  void reset() {
    rounds_ = 0;
    earlier_.clear();
  }

  /// Call it after each quiet round of turns.
  bool repeats(std::span<const Wave> waves);

 private:
  struct Snapshot {
    Wave wave;
    std::vector<Lanes> vectors;
    std::vector<Lanes> scratch;
  };

  uint64_t rounds_ = 0;
  std::vector<Snapshot> earlier_;
};

}  // namespace tenure::sim::gfx9
