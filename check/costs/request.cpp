#include "check/costs/request.h"

#include <map>
#include <utility>

namespace tenure::check {
namespace {

/// The offsets of the equal parts into which a request is cut, grouped by the sector or word that
/// holds each. Scattered lanes would defeat the host's prediction of branches, so this takes few.
template <unsigned kGroupBytes>
class Parts {
 public:
  /// No lane is wider than a scalar load.
  static constexpr size_t kMost = 64 * kMostLanes;

  Parts(const Request& request, LaneSet lanes) {
    uint64_t low_bits = kGroupBytes | request.bytes | request.start;
    for (const int64_t distance : request.distances)
      low_bits |= distance;
    bytes = low_bits & -low_bits;
    size_t next = 0;
    for (uint64_t at = request.start; at < request.start + request.bytes; at += bytes)
      for_each_in(lanes, [&](unsigned lane) {
        owners_[slot_of(offsets[next] = at + request.distances[lane])] = next;
        ++next;
      });
    count = next;
  }

  /// The same index for all the parts of a group, and one of theirs.
  size_t leader_of(size_t index) const {
    const auto is_fellow = [&](uint64_t other) { return (other ^ offsets[index]) < kGroupBytes; };
    const size_t owner = owners_[slot_of(offsets[index])];
    if (is_fellow(offsets[owner])) [[likely]]
      return owner;
    return std::ranges::find_if(offsets, is_fellow) - offsets.begin();
  }

  uint64_t bytes;
  size_t count;
  std::array<uint64_t, kMost> offsets;

 private:
  static size_t slot_of(uint64_t offset) {
    return offset / kGroupBytes * 0x9E37'79B9'7F4A'7C15 >> 52;
  }

  /// The last part that came to each slot. Only slots that have been written are read.
  std::array<uint16_t, 1 << 12> owners_;
};

/// Calls `visit(lane, distance)` with how far each active lane is from the first.
template <class Visit>
void for_each_distance(const WarpAccess& access, Visit visit) {
  const Address first = access.address(first_of(access.lanes));
  const Address* const addresses = access.addresses;
  if (addresses == nullptr || !are_neighbours(access.lanes))
    return for_each_in(access.lanes,
                       [&](size_t lane) { visit(lane, access.address(lane) - first); });
  for (size_t lane = first_of(access.lanes), end = last_of(access.lanes) + 1; lane < end; ++lane)
    visit(lane, addresses[lane] - first);
}

}  // namespace

void Request::take_shape_of(const WarpAccess& access) {
  if (std::exchange(lanes, access.lanes) != access.lanes)
    distances = {};
  bytes = access.bytes;
  start = access.address(first_of(lanes)) % kSectorBytes;
  for_each_distance(access, [&](size_t lane, Address distance) { distances[lane] = distance; });
}

bool Request::has_shape_of(const WarpAccess& access) const {
  if (access.lanes != lanes || access.bytes != bytes ||
      access.address(last_of(lanes)) != access.address(first_of(lanes)) + distances[last_of(lanes)])
    return false;
  uint64_t difference = 0;
  for_each_distance(
      access, [&](size_t lane, Address distance) { difference |= distance ^ distances[lane]; });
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
  const Parts<kSectorBytes> parts(request, request.lanes);
  // By leader, a bit for the first byte of each part that has come.
  std::array<uint32_t, decltype(parts)::kMost> seen;
  std::fill_n(seen.begin(), parts.count, 0);
  uint32_t sectors = 0;
  uint32_t repeats = 0;
  uint32_t starts = 0;
  for (size_t i = 0; i < parts.count; ++i) {
    const uint32_t start = 1U << parts.offsets[i] % kSectorBytes;
    uint32_t& known = seen[parts.leader_of(i)];
    sectors += known == 0;
    repeats += (known & start) != 0;
    known |= start;
    starts |= start;
  }
  const uint32_t bytes = (parts.count - repeats) * parts.bytes;
  return {.steps = sectors,
          .ideal_steps = (bytes + kSectorBytes - 1) / kSectorBytes,
          .bytes = bytes,
          .repeats = static_cast<uint32_t>(repeats * parts.bytes) / request.bytes,
          .used_bytes = starts * (UINT32_MAX >> (kSectorBytes - parts.bytes))};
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
    const Parts<kBankBytes> parts(request, lanes);
    std::array<uint32_t, kBanks> depths{};
    for (size_t i = 0; i < parts.count; ++i)
      depths[parts.offsets[i] / kBankBytes % kBanks] += parts.leader_of(i) == i;
    demand.steps += std::max(std::ranges::max(depths), 1U);
    ++demand.ideal_steps;
  }
  return demand;
}

}  // namespace tenure::check
