#pragma once

#include <cstdint>

namespace tenure {

inline uint32_t hash_of(uint64_t address) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  return address * kGoldenRatio >> 32;
}

}  // namespace tenure
