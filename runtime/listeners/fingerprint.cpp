#include "runtime/listeners/fingerprint.h"

// A library of its own would slow every program's start.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <utility>

namespace tenure::runtime {
namespace {

constexpr size_t kSmallestSampled = size_t{8} << 20;
constexpr uint8_t kEnoughConfirmations = 2;

uint64_t hash(Bytes bytes, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// A sixteenth of large data, with both ends. Its pieces fall on no power of two.
uint64_t hash_sample(Bytes bytes) {
  constexpr size_t kPiece = 4096;
  if (bytes.size() < kSmallestSampled)
    return hash(bytes);
  uint64_t digest = hash(bytes.last(kPiece));
  for (size_t offset = 0; offset + kPiece <= bytes.size(); offset += 17 * kPiece)
    digest = hash(bytes.subspan(offset, kPiece), digest);
  return digest;
}

}  // namespace

bool Fingerprint::update(Bytes bytes) {
  const uint64_t sample = hash_sample(bytes);
  const bool seems_same = std::exchange(sample_, sample) == sample && looks_ != 0;
  ++looks_;
  if (bytes.size() < kSmallestSampled)
    return seems_same;

  if ((seems_same && confirmations_ < kEnoughConfirmations) ||
      (looks_ >= 64 && std::has_single_bit(looks_)))
    probes_ = kProbes;
  const bool probes = is_sample_wrong_ || probes_ > 0;
  probes_ -= static_cast<uint8_t>(probes_ > 0);
  const std::optional<uint64_t> before =
      std::exchange(whole_, probes ? std::optional(hash(bytes)) : std::nullopt);
  if (!seems_same)
    return false;
  if (!before || !whole_)
    return confirmations_ >= kEnoughConfirmations && !is_sample_wrong_;

  is_sample_wrong_ |= before != whole_;
  if (confirmations_ + 1 == kEnoughConfirmations)
    probes_ = 0;
  if (confirmations_ < kEnoughConfirmations)
    ++confirmations_;
  return before == whole_;
}

bool Fingerprint::matches(Bytes bytes) const {
  return whole_ ? hash(bytes) == whole_ : hash_sample(bytes) == sample_;
}

}  // namespace tenure::runtime
