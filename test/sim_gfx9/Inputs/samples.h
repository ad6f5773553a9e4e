// Inputs that are the same on every run.
#pragma once

#include <stdint.h>

/// SplitMix64.
static inline uint64_t random_bits(void) {
  static uint64_t state;
  uint64_t x = state += 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}
