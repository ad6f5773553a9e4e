#pragma once

#include <atomic>
#include <cstdint>

#include "common/os/process_wide.h"

namespace tenure {

/// The bits of LIBOMPTARGET_INFO.
enum class Info : uint32_t {
  kArguments = 0x1,
  kMappingExists = 0x2,
  kTable = 0x4,
  kMappingChanged = 0x8,
  kLaunches = 0x10,
  kCopies = 0x20,
  kNoCounterpart = 0x40,
};

/// The first call of settings() fills it, and the program may change it afterwards.
TENURE_PROCESS_WIDE extern std::atomic<uint32_t> info_mask;

inline bool wants(Info topic) {
  return (info_mask.load(std::memory_order_relaxed) & static_cast<uint32_t>(topic)) != 0;
}

}  // namespace tenure
