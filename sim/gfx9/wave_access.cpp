#include "sim/gfx9/wave_access.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::sim::gfx9 {
namespace {

/// No instruction shows a frame being made. But a recursion that has just left the stack has run
/// out of it.
Mistake explain_stack(const Wave& wave, u32 offset, unsigned bytes, Access access) {
  Mistake mistake = stack_overrun(offset, bytes, access, wave.scratch.bytes_per_lane);
  if (offset / 2 < wave.scratch.bytes_per_lane && !wave.calls.empty() &&
      std::ranges::count(wave.calls, wave.calls[wave.calls.size() / 2]) > 1)
    return {FindingKind::kStackOverflow, fmt::format("{} calls are in progress", wave.calls.size()),
            mistake.nearby, mistake.advice};
  return mistake;
}

}  // namespace

bool LocatedLanes::refuse(Wave& wave, const LaneAddresses& addresses, u64 lanes, unsigned bytes,
                          Access access) {
  const int first = std::countr_zero(lanes);
  const Address start = address(first);
  const auto offset = static_cast<u32>(start);
  select_refused(lanes, [&](unsigned lane) {
    return !window_at(wave, address(lane), bytes, access).holds(address(lane), bytes);
  });
  const u64 wrong = this->lanes();

  const GroupMemory& memory = *wave.memory;
  if (place_ == Place::kGlobal)
    wave.refuse_access(
        wrong, {Fault::Kind::kMemory, memory.global->explain(start, bytes, access), first, start});
  else if (place_ == Place::kShared)
    wave.refuse_access(wrong,
                       {Fault::Kind::kAperture,
                        shared_memory_overrun(offset, bytes, access, memory.lds.size()), first});
  else if (addresses.reaches_scratch)
    wave.stop({Fault::Kind::kAperture, explain_stack(wave, offset, bytes, access), first});
  else
    wave.stop({Fault::Kind::kAperture,
               {FindingKind::kOutOfBounds, "a flat access to the stack without FLAT_SCRATCH"},
               first});
  place_ = Place::kNowhere;
  return wave.state != Wave::State::kFaulted;
}

WarpAccess LocatedLanes::describe(const Wave& wave, bool is_atomic) {
  const bool is_relaxed = is_atomic || wave.next[-1].is_coherent;
  return LaneGroup::describe(wave.step(lanes()),
                             {is_relaxed ? MemoryOrder::kRelaxed : MemoryOrder::kPlain}, 0);
}

}  // namespace tenure::sim::gfx9
