#include "check/costs/request.h"

#include <map>

namespace tenure::check {
namespace {

/// The sectors or words that the lanes of a request touch, with repeats. Scattered lanes would
/// defeat the host's prediction of branches, so finding the repeats takes hardly any.
class Pieces {
 public:
  void add(int64_t piece) {
    owners_[slot_of(piece)] = count_;
    pieces_[count_++] = piece;
  }
  unsigned count() const { return count_; }
  int64_t operator[](unsigned index) const { return pieces_[index]; }

  /// The same index for all that are equal, and one of theirs.
  unsigned leader_of(unsigned index) const {
    const unsigned owner = owners_[slot_of(pieces_[index])];
    if (pieces_[owner] == pieces_[index]) [[likely]]
      return owner;
    return std::ranges::find(pieces_, pieces_[index]) - pieces_.begin();
  }

  /// A lane reaches at most three sectors, and the lanes of one pass fewer words than this.
  static constexpr size_t kMost = 3 * kMostLanes;

 private:
  static size_t slot_of(int64_t piece) { return piece * 0x9E37'79B9'7F4A'7C15U >> 51; }

  unsigned count_ = 0;
  std::array<int64_t, kMost> pieces_;
  /// The last piece that came to each slot. Only slots that have been written are read.
  std::array<uint8_t, 1 << 13> owners_;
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
  Pieces sectors;
  std::array<uint32_t, Pieces::kMost> wanted;
  std::array<uint32_t, Pieces::kMost> taken;
  Demand demand;
  for_each_in(request.lanes, [&](unsigned lane) {
    int64_t at = request.offset(lane);
    const int64_t end = at + request.bytes;
    do {
      const uint32_t first = at & (kSectorBytes - 1);
      const uint32_t count = std::min<int64_t>(end - at, kSectorBytes - first);
      demand.used_bytes |= wanted[sectors.count()] = UINT32_MAX >> (kSectorBytes - count) << first;
      taken[sectors.count()] = 0;
      sectors.add(at >> 5);
      at += count;
    } while (at < end);
  });
  for (unsigned i = 0; i < sectors.count(); ++i) {
    uint32_t& known = taken[sectors.leader_of(i)];
    demand.steps += known == 0;
    demand.repeats += (wanted[i] & ~known) == 0;
    known |= wanted[i];
  }
  for (unsigned i = 0; i < sectors.count(); ++i)
    demand.bytes += count_bits(taken[i]);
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
        words.add(word);
    });
    for (unsigned i = 0; i < words.count(); ++i)
      depths[words[i] & (kBanks - 1)] += words.leader_of(i) == i;
    demand.steps += std::max(std::ranges::max(depths), 1U);
    ++demand.ideal_steps;
  }
  return demand;
}

}  // namespace tenure::check
