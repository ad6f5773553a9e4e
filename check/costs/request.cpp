#include "check/costs/request.h"

#include <map>

namespace tenure::check {
namespace {

/// Some bytes of each of the pieces of memory that one request touches.
class Pieces {
 public:
  /// The result is those of `bytes` that the piece lacked.
  uint32_t add(int64_t piece, uint32_t bytes) {
    uint8_t slot = static_cast<uint64_t>(piece) * 0x9E37'79B9'7F4A'7C15 >> 56;
    while (bytes_[slot] != 0 && pieces_[slot] != piece)
      ++slot;
    count_ += bytes_[slot] == 0;
    pieces_[slot] = piece;
    const uint32_t added = bytes & ~bytes_[slot];
    bytes_[slot] |= bytes;
    return added;
  }
  uint32_t count() const { return count_; }

 private:
  /// A lane reaches at most three sectors, so a slot is always free.
  std::array<uint32_t, 256> bytes_{};
  std::array<int64_t, 256> pieces_;
  uint32_t count_ = 0;
};

}  // namespace

Request::Request(const WarpAccess& access) : lanes(access.lanes), bytes(access.bytes) {
  const Address first = access.address(first_of(lanes));
  start = first % kSectorBytes;
  for_each_in(lanes, [&](unsigned lane) { distances[lane] = access.address(lane) - first; });
}

bool Request::has_shape_of(const WarpAccess& access) const {
  if (access.lanes != lanes || access.bytes != bytes)
    return false;
  const Address first = access.address(first_of(lanes));
  uint64_t difference = 0;
  if (access.addresses != nullptr && are_neighbours(lanes)) {
    for (size_t lane = first_of(lanes), end = last_of(lanes) + 1; lane < end; ++lane)
      difference |= (access.addresses[lane] - first) ^ distances[lane];
  } else {
    for_each_in(lanes, [&](unsigned lane) {
      difference |= (access.address(lane) - first) ^ distances[lane];
    });
  }
  return difference == 0;
}

std::optional<int64_t> Request::stride() const {
  std::map<int64_t, int> votes;
  int voters = 0;
  int64_t before = 0;
  for_each_in(lanes, [&](unsigned lane) {
    if (distances[lane] != before) {
      ++votes[distances[lane] - before];
      ++voters;
    }
    before = distances[lane];
  });
  for (const auto& [distance, count] : votes)
    if (3 * count >= 2 * voters)
      return distance;
  return std::nullopt;
}

Demand demand_on_sectors(const Request& request) {
  Demand demand;
  Pieces sectors;
  for_each_in(request.lanes, [&](unsigned lane) {
    uint32_t added = 0;
    for (int64_t at = request.offset(lane), end = at + request.bytes; at < end;) {
      const uint32_t first = at & (kSectorBytes - 1);
      const uint32_t count = std::min<int64_t>(end - at, kSectorBytes - first);
      const uint32_t bytes = UINT32_MAX >> (kSectorBytes - count) << first;
      const uint32_t lacked = sectors.add(at - first, bytes);
      added += lacked == bytes ? count : std::popcount(lacked);
      demand.used_bytes |= bytes;
      at += count;
    }
    demand.bytes += added;
    demand.repeats += added == 0;
  });
  demand.steps = sectors.count();
  demand.ideal_steps = (demand.bytes + kSectorBytes - 1) / kSectorBytes;
  return demand;
}

unsigned lanes_in_a_pass(uint32_t bytes) {
  return kBanks * kBankBytes / std::clamp(std::bit_ceil(bytes), kBankBytes, 16U);
}

Demand demand_on_banks(const Request& request, Vendor vendor) {
  Demand demand = demand_on_sectors(request);
  demand.steps = demand.ideal_steps = 1;
  const bool is_amd = vendor == Vendor::kAmd;
  if (!is_amd && demand.bytes == request.bytes)
    return demand;

  demand.steps = demand.ideal_steps = 0;
  const unsigned width = lanes_in_a_pass(request.bytes);
  for (unsigned first = 0; first < kMostLanes; first += width) {
    const LaneSet lanes = request.lanes & (only(width) - 1) << first;
    // AMD's hardware spends a cycle even on lanes that are all idle.
    if (lanes == 0 && !is_amd)
      continue;
    Pieces words;
    std::array<uint32_t, kBanks> depths{};
    for_each_in(lanes, [&](unsigned lane) {
      const int64_t offset = request.offset(lane);
      for (int64_t word = offset >> 2; word << 2 < offset + request.bytes; ++word)
        depths[word & (kBanks - 1)] += words.add(word, 1);
    });
    demand.steps += std::max(std::ranges::max(depths), 1U);
    ++demand.ideal_steps;
  }
  return demand;
}

}  // namespace tenure::check
