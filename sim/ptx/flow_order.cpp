#include "sim/ptx/flow_order.h"

#include <algorithm>

namespace tenure::sim::ptx {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

/// Past so many steps the remaining loops keep their plain order, which costs only convergence.
constexpr size_t kMostSteps = 1 << 24;

Blocks reverse_post_order(const std::vector<Blocks>& successors) {
  Blocks order;
  std::vector<bool> seen(successors.size());
  std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};
  seen[0] = true;
  while (!path.empty()) {
    auto& [block, edge] = path.back();
    if (edge == successors[block].size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const uint32_t next = successors[block][edge++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// Moves each loop's blocks up to its header, outer loops first. Returns each block's position.
Blocks gather_loops(Blocks order, const std::vector<Blocks>& predecessors) {
  Blocks position(predecessors.size(), kNone);
  for (uint32_t i = 0; i < order.size(); ++i)
    position[order[i]] = i;

  Blocks loop_of(predecessors.size(), kNone);
  size_t steps = 0;
  for (uint32_t start = 0; start < order.size() && steps < kMostSteps; ++start) {
    const uint32_t header = order[start];
    uint32_t last = start;
    for (Blocks pending{header}; !pending.empty(); ++steps) {
      const uint32_t block = pending.back();
      pending.pop_back();
      for (const uint32_t before : predecessors[block]) {
        if (position[before] > start && position[before] != kNone && loop_of[before] != header) {
          loop_of[before] = header;
          last = std::max(last, position[before]);
          pending.push_back(before);
        }
      }
    }
    std::ranges::sort(order.begin() + start + 1, order.begin() + last + 1, {}, [&](uint32_t block) {
      return std::pair(loop_of[block] != header, position[block]);
    });
    for (uint32_t i = start; i <= last; ++i, ++steps)
      position[order[i]] = i;
  }
  return position;
}

}  // namespace

std::vector<Blocks> rank_blocks(std::span<Instruction> code, std::span<const Jump> jumps) {
  // Until the end, an instruction's rank is the number of its block.
  uint32_t count = 0;
  for (Instruction& instruction : code)
    instruction.rank = (count += instruction.starts_block) - 1;

  std::vector<Blocks> successors(count);
  std::vector<Blocks> predecessors(count);
  const auto connect = [&](uint32_t from, uint32_t to) {
    successors[from].push_back(to);
    predecessors[to].push_back(from);
  };
  std::vector<bool> falls_through(count, true);
  for (const Jump& jump : jumps) {
    falls_through[code[jump.from].rank] = jump.may_fall_through;
    if (jump.to)
      connect(code[jump.from].rank, code[*jump.to].rank);
  }
  for (uint32_t block = 0; block + 1 < count; ++block)
    if (falls_through[block])
      connect(block, block + 1);

  const Blocks position = gather_loops(reverse_post_order(successors), predecessors);
  for (Instruction& instruction : code)
    instruction.rank = position[instruction.rank];
  return predecessors;
}

}  // namespace tenure::sim::ptx
