#include "check/watch/spin_locks.h"

#include <algorithm>

namespace tenure::check {
namespace {

bool is_zero(const std::byte* value, size_t bytes) {
  return std::all_of(value, value + bytes, [](std::byte part) { return part == std::byte{}; });
}

/// An update has been made when it is reported, and a store has not.
bool leaves_zero(const Touch& touch, unsigned lane) {
  const WarpAccess& access = touch.access;
  const std::byte* const value = access.values != nullptr
                                     ? access.values + size_t{lane} * access.bytes
                                     : touch.target.contents->data + touch.offset(lane);
  return is_zero(value, access.bytes);
}

}  // namespace

void SpinLocks::take(const Touch& touch, LaneSet lanes) {
  const WarpAccess& access = touch.access;
  if (acquires(access.ordering.order))
    return;
  const Reach needed =
      reach_of(access.space == MemorySpace::kShared ? Scope::kTeam : access.ordering.scope);
  held_.resize(order_.launch().threads);
  for_each_in(lanes, [&](unsigned lane) {
    if (leaves_zero(touch, lane))
      return;
    holders_[access.warp] |= only(lane);
    held_[order_.thread_at(access.warp, lane)] = {access.address(lane), needed, 0, needed};
  });
}

void SpinLocks::fence(const WarpStep& step, Ordering ordering) {
  for_each_in(step.lanes & holders_[step.warp], [&](unsigned lane) {
    Reach& fenced = held_[order_.thread_at(step.warp, lane)].fenced;
    fenced = std::max(fenced, reach_of(ordering.scope));
  });
}

void SpinLocks::access_by_holders(const Touch& touch, LaneSet writing_lanes) {
  const WarpAccess& access = touch.access;
  for_each_in(touch.lanes & holders_[access.warp], [&](unsigned lane) {
    const ThreadId thread = order_.thread_at(access.warp, lane);
    Held& held = held_[thread];
    if (access.address(lane) != held.address) {
      held.guarded = held.fenced;
    } else if ((writing_lanes & only(lane)) != 0) {
      holders_[access.warp] &= ~only(lane);
      if (held.guarded < held.needed && leaves_zero(touch, lane))
        order_.forget_fences(thread, static_cast<Scope>(held.guarded));
    }
  });
}

void SpinLocks::take_ticket(const WarpAccess& update) {
  if (!order_.has_fenced())
    return;
  tickets_.resize(order_.launch().threads);
  for_each_in(update.lanes, [&](unsigned lane) {
    tickets_[order_.thread_at(update.warp, lane)] = update.address(lane);
  });
}

bool SpinLocks::is_unlocking(const WarpAccess& store) const {
  const unsigned lane = first_of(store.lanes);
  const ThreadId thread = order_.thread_at(store.warp, lane);
  const Address address = store.address(lane);
  const bool holds = (store.lanes & ~holders_[store.warp]) == 0 && held_[thread].address == address;
  const bool has_ticket = !tickets_.empty() && store.lanes == only(lane) &&
                          store.space == MemorySpace::kGlobal && tickets_[thread] == address;
  return (holds || has_ticket) && is_zero(store.values + size_t{lane} * store.bytes, store.bytes);
}

}  // namespace tenure::check
