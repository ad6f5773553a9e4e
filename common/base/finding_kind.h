#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace tenure {

/// What a program can do wrong. Whoever finds a mistake gives it its kind.
enum class FindingKind {
  kRace,
  kUninitialized,
  kUseAfterUnmap,
  kHostMemory,
  kDeviceMemory,
  kNullPointer,
  kOutOfBounds,
  kUseAfterFree,
  kDoubleFree,
  kInvalidFree,
  kWrongDevice,
  kMisaligned,
  kReadOnly,
  kStackOverflow,
  kBarrier,
  kNan,
  kUnsupported,
  kInvalidCall,
  kStale,
  kLost,
  kLeak,
};

/// By FindingKind, as users write them.
inline constexpr auto kFindingKindNames = std::to_array<std::string_view>(
    {"race",         "uninitialized", "use-after-unmap", "host-memory",    "device-memory",
     "null-pointer", "out-of-bounds", "use-after-free",  "double-free",    "invalid-free",
     "wrong-device", "misaligned",    "read-only",       "stack-overflow", "barrier",
     "nan",          "unsupported",   "invalid-call",    "stale",          "lost",
     "leak"});
static_assert(kFindingKindNames.size() == static_cast<size_t>(FindingKind::kLeak) + 1);

constexpr std::string_view name_of(FindingKind kind) {
  return kFindingKindNames[static_cast<size_t>(kind)];
}

}  // namespace tenure
