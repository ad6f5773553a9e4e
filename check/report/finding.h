#pragma once

// What `tenure check` reports, whoever finds it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/mistake.h"
#include "common/base/source_frame.h"
#include "common/os/process_wide.h"

namespace tenure {

enum class FindingKind {
  kRace,
  kUninitialized,
  kUseAfterUnmap,
  kHostMemory,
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
  kStale,
  kLost,
  kLeak,
};

struct FindingKindText {
  std::string_view name;
  std::string_view meaning;
};
/// By FindingKind.
inline constexpr auto kFindingKinds = std::to_array<FindingKindText>({
    {"race", "Two accesses touch the same bytes, one writes, and nothing orders them"},
    {"uninitialized", "Device memory that nothing wrote is used, or is copied over the host's"},
    {"use-after-unmap", "Device memory is used after its mapping has ended"},
    {"host-memory", "A kernel uses a pointer to data that was never mapped"},
    {"null-pointer", "A kernel or a copy uses a null pointer"},
    {"out-of-bounds", "An access leaves its allocation"},
    {"use-after-free", "Device memory is used after it was freed"},
    {"double-free", "Device memory is freed twice"},
    {"invalid-free", "An address that no allocation returned is freed"},
    {"wrong-device", "A kernel uses another device's memory"},
    {"misaligned", "An address is not a multiple of its access's size"},
    {"read-only", "A kernel writes to constant memory"},
    {"stack-overflow", "A thread runs out of stack"},
    {"barrier", "A barrier can never complete, or a lock never be taken"},
    {"stale", "A kernel reads data that the host has changed since it was sent"},
    {"lost", "A kernel's results are unmapped, though nothing fetched or read them"},
    {"leak", "Device memory is still mapped or allocated at exit"},
});

constexpr std::string_view name_of(FindingKind kind) {
  return kFindingKinds[static_cast<size_t>(kind)].name;
}

enum class Severity { kError, kWarning };

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

struct Finding {
  /// A line of the explanation, which shows its source if it has a place.
  struct Note {
    std::string text;
    SourceFrame place;
  };

  FindingKind kind = FindingKind::kRace;
  Severity severity = Severity::kError;
  std::string variable;  ///< Without an index: "b".
  SourceFrame location;
  SourceFrame other_location;
  SourceFrame mapped_at;
  /// The kernel or call, as it follows the word "in".
  std::string context;
  uint64_t count = 1;

  std::string headline;
  std::vector<Note> notes;
  std::string advice;
};

/// The kind comes from the mistake's first words. `context` follows the word "in".
TENURE_PROCESS_WIDE Finding finding_for(const Mistake& mistake, std::string_view context);

/// The whole explanation, after "tenure: ".
std::string format_finding(const Finding& finding, bool is_coloured);

}  // namespace tenure
