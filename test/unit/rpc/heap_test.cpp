#include "common/rpc/heap.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace tenure::rpc {
namespace {

constexpr DeviceRange kRange{DeviceAddress(0x10000), 4096};

TEST(Heap, RefusesWhatDoesNotFit) {
  Heap heap(kRange);
  EXPECT_FALSE(heap.allocate(kRange.size + 1));
  EXPECT_FALSE(heap.allocate(UINT64_MAX));
  EXPECT_EQ(heap.allocate(kRange.size), kRange.start);
  EXPECT_FALSE(heap.allocate(0));
}

TEST(Heap, FreesOnlyTheStartOfALiveBlock) {
  Heap heap(kRange);
  const DeviceAddress block = heap.allocate(100).value();
  EXPECT_EQ(heap.live_sizes(), std::vector<uint64_t>{100});
  EXPECT_FALSE(heap.free(block + 16));
  EXPECT_TRUE(heap.free(block));
  EXPECT_FALSE(heap.free(block));
}

TEST(Heap, AlignsSlabsAndKeepsThePadding) {
  Heap heap({kRange.start, 3 * Heap::kSlabBytes});
  EXPECT_EQ(heap.allocate(2 * Heap::kSlabBytes), DeviceAddress(Heap::kSlabBytes));
  EXPECT_FALSE(heap.allocate(Heap::kSlabBytes));
  EXPECT_EQ(heap.allocate(Heap::kSlabBytes - kRange.start.value()), kRange.start);
}

TEST(Heap, BlocksNeverOverlapAndAllComesBack) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& steps) {
    Heap heap(kRange);
    std::vector<DeviceRange> live;
    for (const uint8_t step : steps) {
      if (step % 3 == 0 && !live.empty()) {
        const auto victim = live.begin() + step % live.size();
        RC_ASSERT(heap.free(victim->start));
        live.erase(victim);
      } else if (const auto start = heap.allocate(step + 1)) {
        const DeviceRange block{*start, step + size_t{1}};
        RC_ASSERT(start->value() % Heap::kAlignment == 0U);
        RC_ASSERT(kRange.contains(*start) && kRange.contains(*start + step));
        for (const DeviceRange& other : live)
          RC_ASSERT(!other.contains(block.start) && !block.contains(other.start));
        live.push_back(block);
      }
    }
    for (const DeviceRange& block : live)
      RC_ASSERT(heap.free(block.start));
    RC_ASSERT(heap.allocate(kRange.size).has_value());
  }));
}

}  // namespace
}  // namespace tenure::rpc
