#pragma once

#include <span>
#include <vector>

#include "sim/ptx/instruction.h"

namespace tenure::sim::ptx {

/// Numbers of basic blocks, which count in the order of the text.
using Blocks = std::vector<uint32_t>;

/// Where control can go from one instruction, other than to the next.
struct Jump {
  size_t from = 0;
  std::optional<size_t> to;  ///< None for a return.
  bool may_fall_through = false;
};

/// Ranks the blocks of a function so that each comes after all that lead to it, back edges aside,
/// and what follows a loop comes after the whole loop. A warp that always runs its lowest rank then
/// reconverges where hardware does, wherever the compiler has put the blocks. The result is
/// each block's predecessors.
std::vector<Blocks> rank_blocks(std::span<Instruction> code, std::span<const Jump> jumps);

}  // namespace tenure::sim::ptx
