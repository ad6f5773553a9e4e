#include "plugins/amdgpu/staging_ring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <vector>

#include "common/ownership/system.h"

namespace tenure::amdgpu {
namespace {

constexpr size_t kBlock = StagingRing::kBlockBytes;

TEST(StagingRing, PiecesNeverOverlapAndEveryBlockComesBack) {
  const Pages memory = map_pages(StagingRing::kMostBlocks * kBlock).value();
  std::vector<std::byte*> idle;
  for (size_t offset = 0; offset < memory.get().size(); offset += kBlock)
    idle.push_back(&memory.get()[offset]);

  StagingRing ring;
  std::deque<Bytes> pieces;
  const auto overlaps_a_piece = [&](Bytes range) {
    return std::any_of(pieces.begin(), pieces.end(), [&](Bytes piece) {
      return piece.begin() < range.end() && range.begin() < piece.end();
    });
  };
  const auto release = [&](bool is_newest) {
    is_newest ? pieces.pop_back() : pieces.pop_front();
    if (std::byte* block = is_newest ? ring.release_newest() : ring.release_oldest()) {
      EXPECT_FALSE(overlaps_a_piece({block, kBlock}));
      idle.push_back(block);
    }
  };

  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int times_full = 0;
  for (int step = 0; step < 5000; ++step) {
    const size_t bytes = 1 + random() % (kBlock >> random() % 8);
    if (!ring.has_room_for(bytes)) {
      times_full += ring.is_full() ? 1 : 0;
      while (ring.is_full())
        release(false);
      ring.add_block(idle.back());
      idle.pop_back();
    }
    const Bytes piece = ring.take(bytes);
    const size_t offset = piece.data() - memory.get().data();
    ASSERT_EQ(offset % StagingRing::kAlignment, 0U);
    ASSERT_LE(offset % kBlock + bytes, kBlock);
    ASSERT_FALSE(overlaps_a_piece(piece));
    pieces.push_back(piece);
    while (!pieces.empty() && random() % 3 == 0)
      release(random() % 2 == 0);
  }
  while (!pieces.empty())
    release(false);
  EXPECT_GT(times_full, 0);
  EXPECT_EQ(idle.size(), StagingRing::kMostBlocks);
}

}  // namespace
}  // namespace tenure::amdgpu
