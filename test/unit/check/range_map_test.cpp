#include "check/host/range_map.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace tenure::check {
namespace {

struct Counter {
  int value = 0;
  bool is_empty() const { return value == 0; }
};

TEST(RangeMap, AgreesWithAValueForEachAddress) {
  constexpr HostAddress kEnd = 64;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same run each time.
  const auto any_range = [&] {
    const HostAddress begin = random() % kEnd;
    return Range{begin, begin + random() % (kEnd + 1 - begin)};
  };
  RangeMap<Counter> map;
  std::array<int, kEnd> expected{};
  for (int step = 0; step < 2000; ++step) {
    const Range changed = any_range();
    map.change(changed, [](Range, Counter& counter) { counter.value = (counter.value + 1) % 3; });
    for (HostAddress at = changed.begin; at < changed.end; ++at)
      expected[at] = (expected[at] + 1) % 3;

    const Range asked = any_range();
    std::array<int, kEnd> seen{};
    map.visit(asked, [&](Range part, const Counter& counter) {
      ASSERT_FALSE(counter.is_empty());
      for (HostAddress at = part.begin; at < part.end; ++at)
        seen[at] += counter.value;
    });
    for (HostAddress at = 0; at < kEnd; ++at)
      ASSERT_EQ(seen[at], asked.contains(at) ? expected[at] : 0) << "step " << step << " at " << at;
  }
}

}  // namespace
}  // namespace tenure::check
