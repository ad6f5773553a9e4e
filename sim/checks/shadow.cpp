#include "sim/checks/shadow.h"

#include <bit>

#include "sim/checks/zeroed_array.h"

namespace tenure::sim::checks {

Shadow::Shadow(Address base, uint64_t bytes, const std::byte* data, Contents contents)
    : base(base),
      bytes(bytes),
      data(data),
      can_be_unset(contents == Contents::kUnset),
      may_be_unset(can_be_unset),
      set_bytes(bytes) {}

uint32_t Shadow::element_bytes() const {
  const uint64_t seen = sizes_;
  const uint32_t least = std::countr_zero(seen);
  // Wider accesses are vectors, unless they are of a size that a member could have.
  const bool is_mixed = least < 4 ? !std::has_single_bit(seen) : least == 4 && (seen >> 8 & 1) != 0;
  return least <= 8 && !is_mixed ? least : 0;
}

const Shadow::Level& Shadow::choose_top(uint32_t access_bytes) {
  const std::lock_guard lock(levels_mutex_);
  if (top_ == nullptr) {
    Level& level = levels_[access_bytes == 8 ? 0 : 1];
    allocate(level);
    top_ = &level;
  }
  return *top_;
}

void Shadow::allocate(Level& level) const {
  const uint64_t cells = align_up(bytes + 1, 8) >> level.shift;
  // Memory that nothing maps or fills may be an arena, such as GCC's for its threads' stacks.
  const bool will_be_dense = is_mapped || !may_be_unset;
  level.writes = make_zeroed_array<Stamp>(cells, will_be_dense);
  level.reads = make_zeroed_array<Stamp>(cells, will_be_dense);
}

void Shadow::split(const Level& level, uint64_t index) {
  const std::lock_guard lock(levels_mutex_);
  const Stamp write = peek(level.writes.get()[index]);
  if (write == kSplit)
    return;
  Level& finer = levels_[&level - levels_.data() + 1];
  if (!finer.reads)
    allocate(finer);
  const Stamp read = peek(level.reads.get()[index]);
  const int ratio = level.shift - finer.shift;
  for (uint64_t part = index << ratio; part < (index + 1) << ratio; ++part) {
    for (auto [cell, stamp] :
         {std::pair(&finer.writes.get()[part], write), std::pair(&finer.reads.get()[part], read)})
      if (stamp != 0)
        poke(*cell, stamp);
  }
  has_splits = true;
  poke(level.writes.get()[index], kSplit);
}

}  // namespace tenure::sim::checks
