#include "sim/gfx9/stall_detector.h"

#include <algorithm>
#include <tuple>

namespace tenure::sim::gfx9 {
namespace {

/// Short quiet spells are common, and not worth a snapshot.
constexpr uint64_t kPatience = 64;

auto scalar_state(const Wave& wave) {
  return std::tie(wave.next, wave.state, wave.scc, wave.mode, wave.scalars);
}

}  // namespace

bool StallDetector::repeats(std::span<const Wave> waves) {
  if (std::ranges::equal(waves, earlier_, [](const Wave& now, const Snapshot& then) {
        return scalar_state(now) == scalar_state(then.wave) &&
               std::equal(then.vectors.begin(), then.vectors.end(), now.vectors) &&
               std::equal(then.scratch.begin(), then.scratch.end(), now.scratch.rows);
      }))
    return true;
  // Doubling the distance between snapshots finds a cycle of any length (Brent's method).
  ++rounds_;
  if (rounds_ >= kPatience && std::has_single_bit(rounds_)) {
    earlier_.clear();
    for (const Wave& wave : waves)
      earlier_.push_back(
          {wave,
           {wave.vectors, wave.vectors + kFirstSpareRegister},
           {wave.scratch.rows, wave.scratch.rows + wave.scratch.bytes_per_lane / 4}});
  }
  return false;
}

}  // namespace tenure::sim::gfx9
