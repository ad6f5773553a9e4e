#pragma once

#include "sim/checks/byte_set.h"
#include "sim/checks/target.h"
#include "sim/checks/work_history.h"

namespace tenure::sim::checks {

/// The bytes of a target of which one more read can tell a launch nothing: they are set, current,
/// and stamped as read by many teams. Most reads of a table or a matrix end here. Thread-safe.
class VettedBytes {
 public:
  VettedBytes(const Target& target, const Launch& launch)
      : shadow_(*target.shadow),
        start_(target.begin - shadow_.base),
        settled_(launch.settled),
        bytes_(target.bytes) {}

  /// The lanes of a plain read that need a look.
  uint64_t other_lanes(const Touch& touch) const {
    if (!is_only_read())
      return touch.lanes;
    const auto has = [&](unsigned first, unsigned last) {
      return bytes_.has_all(touch.offset(first) - start_,
                            touch.offset(last) + touch.access.bytes - start_);
    };
    if (touch.is_gapless())
      return has(touch.first_lane(), touch.last_lane()) ? 0 : touch.lanes;
    uint64_t others = 0;
    touch.for_each_lane([&](unsigned lane) { others |= uint64_t{!has(lane, lane)} << lane; });
    return others;
  }

  void add(const Touch& touch) {
    if (is_only_read())
      touch.for_each_range(
          [&](uint64_t begin, uint64_t end) { bytes_.insert(begin - start_, end - start_); });
  }

 private:
  /// The first write to the allocation voids them all.
  bool is_only_read() const {
    return shadow_.last_written.load(std::memory_order_relaxed) < settled_;
  }

  const Shadow& shadow_;
  const uint64_t start_;
  const Time settled_;
  ByteSet bytes_;
};

}  // namespace tenure::sim::checks
