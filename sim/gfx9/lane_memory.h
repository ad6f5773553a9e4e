#pragma once

// Checked loads, stores and atomics for the lanes of a wave. A wrong access stops the wave, unless
// an observer lets it go on.

#include "sim/gfx9/bits.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {

/// Where the lanes of one instruction go. Every encoding is reduced to this: `base`, plus each
/// lane's high word, and the sum of its low word and `offset`, which wraps at 32 bits.
struct LaneAddresses {
  u64 lanes = 0;
  u64 base = 0;
  const Lanes* low = &kZeros;
  const Lanes* high = &kZeros;
  u32 offset = 0;
  /// Whether the apertures name LDS and scratch. If not, all addresses are global.
  bool has_apertures = true;
  bool reaches_scratch = true;

  static constexpr Lanes kZeros = {};
};

constexpr u64 shared_address(u32 offset) { return u64{kSharedAperture} << 32 | offset; }
constexpr u64 private_address(u32 offset) { return u64{kPrivateAperture} << 32 | offset; }

// These are for the instruction that the wave is executing. Their last arguments are numbers of
// vector registers.

void load_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned to);
void store_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned from);

struct AtomicRegisters {
  unsigned data;
  unsigned second_data;  ///< What a compare-and-swap expects, or the bits of a masked OR.
  unsigned old_value;
};
void update_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer,
                  AtomicRegisters registers);

/// Loads `dwords` into the scalar registers from `to` on.
void load_scalars(Wave& wave, u64 address, unsigned dwords, unsigned to);

}  // namespace tenure::sim::gfx9
