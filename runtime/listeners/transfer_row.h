#pragma once

#include <span>
#include <string>

#include "common/events/events.h"
#include "common/ownership/report.h"

namespace tenure::runtime {

/// What one construct moved of one variable, and how much of that it need not have.
struct TransferRow {
  enum class Verdict { kUnknown, kKept, kChanged };

  /// It has nothing to say of a row with no waste.
  Transfer summary() const;

  std::string variable;
  std::string location;
  /// The directive or routine that first moved it.
  std::string construct;
  events::Construct::Kind kind;
  uint64_t sends = 0;
  uint64_t fetches = 0;
  uint64_t to_device = 0;
  uint64_t from_device = 0;

  /// Sent with the bytes that it was last sent with. That is no waste if kernels change the copy.
  uint64_t resent = 0;
  uint64_t resends = 0;
  Verdict devices_copy = Verdict::kUnknown;
  /// Fetched with the bytes that the host had from, or gave to, the same mapping.
  uint64_t fetched_unchanged = 0;
  /// Fetched and then sent back as it was. Both rows count their own half.
  uint64_t round_trips = 0;
  /// The other half's.
  std::string partner;
  /// Allocated again at the place of an earlier allocation that moved nothing.
  uint64_t reallocated = 0;
  uint64_t reallocations = 0;
  Range last_freed;
};

/// The table for people, largest first, with a newline before each line.
std::string format_transfers(std::span<const TransferRow* const> rows);

}  // namespace tenure::runtime
