#pragma once

#include <cstdint>
#include <optional>

#include "common/base/bytes.h"

namespace tenure::runtime {

/// Tells whether some bytes are what they were at the last look.
///
/// Hashing costs more than half of what copying does. So for large data it goes by a sample, once
/// whole hashes have twice borne that out, and tries them again ever more rarely. If they ever
/// contradict the sample, it keeps to them.
class Fingerprint {
 public:
  /// Answers whether they are the same, and remembers them.
  bool update(Bytes bytes);
  bool matches(Bytes bytes) const;

 private:
  static constexpr uint8_t kProbes = 4;

  uint64_t looks_ = 0;
  uint64_t sample_ = 0;
  std::optional<uint64_t> whole_;
  /// How many of the next looks take a whole hash too.
  uint8_t probes_ = kProbes;
  uint8_t confirmations_ = 0;
  bool is_sample_wrong_ = false;
};

}  // namespace tenure::runtime
