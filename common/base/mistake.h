#pragma once

// The words for what a program did wrong, the same whoever catches it: a software GPU, the host
// device's checks or the memory pool.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/finding_kind.h"

namespace tenure {

struct Mistake {
  /// Unset if a kernel stops for another reason: a trap, which the program may go on to handle, or
  /// something that its GPU lacks.
  std::optional<FindingKind> kind;
  std::string what;    ///< "read of 8 bytes at 0x1000".
  std::string nearby;  ///< The nearest allocation, if that helps.
  std::string advice;

  /// "out of bounds: read of 8 bytes at 0x1000".
  std::string headline() const;
};

/// The whole message, of several lines. `place` follows the word "in".
std::string format_mistake(const Mistake& mistake, std::string_view place);

/// The same mistake, with advice for a program in CUDA or HIP in place of OpenMP.
Mistake in_cuda_terms(Mistake mistake);

/// Messages call an atomic update a write.
enum class Access { kRead, kWrite, kUpdate };

/// "read of 8 bytes at 0x1000".
std::string describe_access(uint64_t address, uint64_t bytes, Access access);
/// "copy of 8 bytes from 0x1000".
std::string describe_copy(uint64_t address, uint64_t bytes, Access access);

/// What a message needs of an allocation, live or freed.
struct Extent {
  uint64_t base = 0;
  uint64_t bytes = 0;
  bool is_freed = false;
  /// "GPU 0", or empty if it is no one device's.
  std::string owner;
  std::string noun = "allocation";

  /// Zero for an address inside.
  uint64_t distance_to(uint64_t address) const;
  /// "the address is 8 bytes before the allocation of 800 bytes at 0x1000 on GPU 0".
  std::string locate(uint64_t address) const;
};

/// Below this, an address is a null pointer plus an offset.
inline constexpr uint64_t kNullPageEnd = 1 << 16;

// `action` is what the program did, as describe_access gives it.
Mistake null_pointer(std::string_view action);
/// For an address that is near no allocation.
Mistake wild_pointer(std::string_view action, std::string nearby, std::string advice);
/// For a range that leaves the nearest allocation, or lies in a freed one.
Mistake misused_allocation(std::string_view action, uint64_t address, uint64_t bytes,
                           const Extent& nearest);
/// For an address at which no live allocation starts.
Mistake wrong_free(uint64_t address, const std::optional<Extent>& nearest);

}  // namespace tenure
