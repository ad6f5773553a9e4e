#include "sim/ptx/register_sharing.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

namespace tenure::sim::ptx {
namespace {

constexpr uint32_t kNever = UINT32_MAX;
/// Past so many steps a function keeps its registers, which costs only speed.
constexpr size_t kMostLivenessSteps = 1 << 24;

struct Lifetime {
  /// The instructions between which it may be live, in the order of the text.
  uint32_t first = kNever;
  uint32_t last = 0;
  Blocks read_in;  ///< Before the block overwrites it.
  Blocks overwritten_in;

  void include(uint32_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

/// Calls `visit(slot, is_overwritten)` for the function's own registers.
template <class Visit>
void for_each_register(Instruction& instruction, Visit visit) {
  const auto consider = [&](Slot& slot, bool is_overwritten) {
    if (slot.bank == Slot::kFrame && slot.index >= kReservedSlots)
      visit(slot, is_overwritten);
  };
  consider(instruction.guard, false);
  for (size_t i = 0; i < instruction.operands.size(); ++i)
    consider(instruction.operands[i], (instruction.overwritten >> i & 1) != 0);
}

/// Follows each read back to the writes that reach it. Empty if that takes too long.
std::vector<Lifetime> find_lifetimes(Function& function, const std::vector<Blocks>& predecessors) {
  std::vector<Lifetime> lifetimes(function.registers);
  std::vector<uint32_t> starts;
  for (uint32_t position = 0; position < function.code.size(); ++position) {
    if (function.code[position].starts_block)
      starts.push_back(position);
    const uint32_t block = starts.size() - 1;
    for_each_register(function.code[position], [&](Slot slot, bool is_overwritten) {
      Lifetime& lifetime = lifetimes[slot.index];
      lifetime.include(position);
      if (lifetime.overwritten_in.empty() || lifetime.overwritten_in.back() != block)
        (is_overwritten ? lifetime.overwritten_in : lifetime.read_in).push_back(block);
    });
  }
  starts.push_back(function.code.size());

  // By block, the last register that it was found to overwrite, and to need.
  std::vector<uint32_t> overwrites(predecessors.size(), kNever);
  std::vector<uint32_t> needs(predecessors.size(), kNever);
  size_t steps = 0;
  for (uint32_t index = 0; index < lifetimes.size(); ++index) {
    Lifetime& lifetime = lifetimes[index];
    for (const uint32_t block : lifetime.overwritten_in)
      overwrites[block] = index;
    for (Blocks& pending = lifetime.read_in; !pending.empty();) {
      const uint32_t block = pending.back();
      pending.pop_back();
      if (std::exchange(needs[block], index) == index)
        continue;
      lifetime.include(starts[block]);
      for (const uint32_t before : predecessors[block]) {
        lifetime.include(starts[before + 1] - 1);
        if (overwrites[before] != index)
          pending.push_back(before);
      }
      steps += predecessors[block].size();
      if (steps > kMostLivenessSteps)
        return {};
    }
  }
  return lifetimes;
}

}  // namespace

void share_registers(Function& function, const std::vector<Blocks>& predecessors) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(function, predecessors);
  if (lifetimes.empty())
    return;
  std::vector<uint32_t> by_start(lifetimes.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::erase_if(by_start, [&](uint32_t index) { return lifetimes[index].first == kNever; });
  std::ranges::sort(by_start, {}, [&](uint32_t index) { return lifetimes[index].first; });

  using Use = std::pair<uint32_t, uint32_t>;  // Its last instruction, and the slot.
  std::priority_queue<Use, std::vector<Use>, std::greater<>> in_use;
  std::vector<uint32_t> idle;
  std::vector<uint32_t> slots(lifetimes.size());
  function.registers = kReservedSlots;
  for (const uint32_t index : by_start) {
    for (; !in_use.empty() && in_use.top().first < lifetimes[index].first; in_use.pop())
      idle.push_back(in_use.top().second);
    if (idle.empty())
      idle.push_back(function.registers++);
    slots[index] = idle.back();
    idle.pop_back();
    in_use.emplace(lifetimes[index].last, slots[index]);
  }
  for (Instruction& instruction : function.code)
    for_each_register(instruction, [&](Slot& slot, bool) { slot.index = slots[slot.index]; });
}

}  // namespace tenure::sim::ptx
