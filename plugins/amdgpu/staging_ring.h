#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tenure::amdgpu {

/// Carves one stream's kernel arguments and staged copies out of a ring of borrowed blocks. Pieces
/// come back in the order that they were taken, and a block leaves the ring with its last piece, so
/// an idle stream holds none. Not thread-safe.
class StagingRing {
 public:
  static constexpr size_t kBlockBytes = 256 * 1024;
  static constexpr size_t kMostBlocks = 16;
  /// Of every piece, given blocks that are so aligned.
  static constexpr size_t kAlignment = 256;

  bool is_full() const { return end_ - begin_ == kMostBlocks; }
  /// Whether take() can do without a new block.
  bool has_room_for(size_t bytes) const { return begin_ != end_ && used_ + bytes <= kBlockBytes; }

  /// The ring must not be full, and a take() must follow.
  void add_block(std::byte* block) {
    blocks_[end_++ % kMostBlocks] = {block, 0};
    used_ = 0;
  }

  std::span<std::byte> take(size_t bytes) {
    Block& block = newest();
    ++block.pieces;
    const std::span piece(block.start + used_, bytes);
    used_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
    return piece;
  }

  /// Both return the block that has left the ring, or null.
  std::byte* release_oldest() {
    Block& block = blocks_[begin_ % kMostBlocks];
    if (--block.pieces != 0)
      return nullptr;
    ++begin_;
    return block.start;
  }

  std::byte* release_newest() {
    Block& block = newest();
    if (--block.pieces != 0)
      return nullptr;
    --end_;
    used_ = kBlockBytes;
    return block.start;
  }

 private:
  struct Block {
    std::byte* start;
    uint32_t pieces;
  };

  Block& newest() { return blocks_[(end_ - 1) % kMostBlocks]; }

  std::array<Block, kMostBlocks> blocks_{};
  size_t begin_ = 0;
  size_t end_ = 0;
  /// Of the newest block.
  size_t used_ = 0;
};

}  // namespace tenure::amdgpu
