#pragma once

// Which form of each function (see lane_loops.h) the engines choose when they decode an image.

#include <array>
#include <cstddef>
#include <cstdint>

namespace tenure::sim {

/// Any other processor than x86-64 has one kind of vectors, which both names stand for.
enum class HostVectors : uint8_t { kNone, kAvx2, kAvx512 };

/// The widest that this processor has, unless TENURE_SIM_VECTORS asks for less.
HostVectors widest_host_vectors();

/// Tests change it between images, to compare the forms with each other.
inline HostVectors& host_vectors() {
  static HostVectors chosen = widest_host_vectors();
  return chosen;
}

/// One function, in the order of HostVectors.
template <class Function>
struct Forms : std::array<Function, 3> {
  static constexpr Forms only(Function portable) { return {{portable, portable, portable}}; }

  Function best() const { return (*this)[static_cast<size_t>(host_vectors())]; }
};

}  // namespace tenure::sim
