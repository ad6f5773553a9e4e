// The tally sheet, with all that it remembers, against a count of each request byte by byte.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "check/costs/tally_sheet.h"

namespace tenure::check {
namespace {

class Costs : public testing::TestWithParam<Vendor>, protected Team {
 protected:
  Costs() {
    sheet_.begin_launch();
    sheet_.begin_team(*this);
  }

  CallStack call_stack(const WarpStep&) const override { return {}; }
  std::vector<Call> instructions_of(const check::Run&) const override { return {{1}}; }
  std::vector<Position> positions() const override { return {}; }
  std::span<std::byte> shared_memory() override { return {}; }

  uint64_t pick(std::initializer_list<uint64_t> values) {
    return values.begin()[random_() % values.size()];
  }

  /// It is often like the last, or the last moved along, as in a real kernel.
  void change(WarpAccess& access) {
    const unsigned width = GetParam() == Vendor::kAmd ? 64 : 32;
    access.origin = 4096 + random_() % 64 * access.bytes;
    if (access.lanes == 0 || random_() % 4 == 0) {
      access.bytes = pick({1, 2, 4, 8, 16});
      access.origin = 4096;
      access.stride = pick({0, 1, 2, 3, 16, 32, 33}) * access.bytes;
      access.lanes =
          (pick({UINT64_MAX, UINT64_MAX, 0xFF0, random_()}) | 16) << (64 - width) >> (64 - width);
      access.addresses = random_() % 2 == 0 ? addresses_.data() : nullptr;
      is_shuffled_ = random_() % 2 == 0;
    }
    for (unsigned lane = 0; lane < width; ++lane)
      addresses_[lane] = access.origin + (is_shuffled_ ? lane * lane % 37 : lane) * access.stride;
  }

  /// The pieces of that size that some of the lanes touch.
  static std::set<Address> pieces(const WarpAccess& access, LaneSet lanes, unsigned size) {
    std::set<Address> all;
    for_each_in(lanes, [&](unsigned lane) {
      for (unsigned byte = 0; byte < access.bytes; ++byte)
        all.insert((access.address(lane) + byte) / size);
    });
    return all;
  }

  static uint64_t passes(const WarpAccess& access) {
    if (GetParam() == Vendor::kNvidia && access.is_one_address(access.lanes))
      return 1;
    const unsigned together = access.bytes <= 4 ? 32 : 128 / access.bytes;
    uint64_t sum = 0;
    for (unsigned first = 0; first < 64; first += together) {
      std::array<int, 32> depths{};
      for (const Address word : pieces(access, access.lanes & (only(together) - 1) << first, 4))
        ++depths[word % 32];
      sum += std::max(std::ranges::max(depths), GetParam() == Vendor::kAmd ? 1 : 0);
    }
    return sum;
  }

  void count(const WarpAccess& access) {
    sheet_.count(access, Access::kRead);
    sheet_.count({this, 1, access.lanes});
  }
  const Traffic& traffic() const { return sheet_.counts().traffic.begin()->second; }

  Mappings mappings_;
  TallySheet sheet_{GetParam(), mappings_};

 private:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must come again.
  std::mt19937_64 random_{1};
  std::array<Address, 64> addresses_{};
  bool is_shuffled_ = false;
};

TEST_P(Costs, CountsSectors) {
  WarpAccess access;
  uint64_t sectors = 0;
  uint64_t ideal = 0;
  for (uint64_t requests = 1; requests <= 1000; ++requests) {
    change(access);
    count(access);
    sectors += pieces(access, access.lanes, 32).size();
    ideal += (pieces(access, access.lanes, 1).size() + 31) / 32;
    ASSERT_EQ(std::tie(requests, sectors, ideal),
              std::tie(traffic().requests, traffic().steps, traffic().ideal_steps));
  }
}

TEST_P(Costs, CountsPasses) {
  WarpAccess access;
  access.space = MemorySpace::kShared;
  uint64_t sum = 0;
  for (int request = 0; request < 1000; ++request) {
    change(access);
    count(access);
    ASSERT_EQ(sum += passes(access), traffic().steps);
  }
}

TEST_P(Costs, JoinsThePartsOfARequest) {
  WarpAccess access;
  access.bytes = 8;
  for (unsigned lane = 0; lane < 32; ++lane) {
    access.lanes = only(lane);
    access.origin = lane << 20;
    sheet_.count(access, Access::kRead);
  }
  EXPECT_EQ(traffic().requests, 1);
  EXPECT_EQ(traffic().steps, 32);
  EXPECT_EQ(traffic().ideal_steps, 8);
}

INSTANTIATE_TEST_SUITE_P(, Costs, testing::Values(Vendor::kNvidia, Vendor::kAmd));

}  // namespace
}  // namespace tenure::check
