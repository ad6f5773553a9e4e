#include "check/watch/team_hints.h"

#include <utility>

namespace tenure::check {

MemoryOrder memory_order_of(hints::Order order) {
  switch (order) {
    case hints::kRelaxed: return MemoryOrder::kRelaxed;
    case hints::kConsume:
    case hints::kAcquire: return MemoryOrder::kAcquire;
    case hints::kRelease: return MemoryOrder::kRelease;
    default: return MemoryOrder::kAcquireRelease;
  }
}

void HeldLocks::take(uint64_t key, Actor holder) {
  const std::lock_guard lock(mutex_);
  holders_[key] = {std::move(holder)};
}

void HeldLocks::give_back(uint64_t key) {
  const std::lock_guard lock(mutex_);
  holders_.erase(key);
}

void HeldLocks::end_team(uint64_t team) {
  const std::lock_guard lock(mutex_);
  for (auto& [key, holder] : holders_)
    holder.has_team_ended |= holder.actor.author.team == team;
}

std::optional<HeldLocks::Holder> HeldLocks::find(uint64_t key) const {
  const std::lock_guard lock(mutex_);
  const auto found = holders_.find(key);
  return found != holders_.end() ? std::optional(found->second) : std::nullopt;
}

void TeamHints::begin_team() {
  const Launch& launch = order_.launch();
  threads_.assign(launch.warps() * launch.warp_size, {});
  special_lanes_.assign(launch.warps(), 0);
  threads_in_runtime_ = locks_held_ = barrier_.arrivals = 0;
}

void TeamHints::end_team() {
  if (locks_held_ != 0)
    locks_.end_team(order_.self().team);
}

std::optional<Finding> TeamHints::take(hints::Hint hint, const WarpStep& step,
                                       const std::byte* values, const Team& team) {
  for (LaneSet lanes = step.lanes; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = first_of(lanes);
    Call call{{step.code, only(lane), step.warp}, team, order_.thread_at(step.warp, lane)};
    std::memcpy(&call.value, values + lane * sizeof call.value, sizeof call.value);
    if (std::optional<Finding> finding = take(hint, call))
      return finding;
  }
  return std::nullopt;
}

std::optional<Finding> TeamHints::take(hints::Hint hint, const Call& call) {
  Thread& thread = threads_[call.thread];
  switch (hint) {
    case hints::kEnterRuntime: threads_in_runtime_ += thread.runtime_depth++ == 0; break;
    case hints::kLeaveRuntime: threads_in_runtime_ -= --thread.runtime_depth == 0; break;
    case hints::kAtomic:
      thread.manner.atomic = call.value;
      if (call.value == 0)
        thread.manner.scope = Scope::kDevice;
      break;
    case hints::kNarrowScope:
      thread.manner.scope = call.value != 0 ? Scope::kTeam : Scope::kDevice;
      break;
    case hints::kFence:
      order_.fence(call.thread, {memory_order_of(static_cast<hints::Order>(call.value)),
                                 std::exchange(thread.manner.scope, Scope::kDevice)});
      break;
    case hints::kThreads: thread.barrier_threads = call.value; break;
    // Code that the compiler makes for a reduction has barriers too.
    case hints::kBarrier: return thread.manner.is_unseen ? std::nullopt : arrive(call);
    case hints::kWholeTeam:
      if (!is_any_in_runtime())
        order_.barrier();
      break;
    case hints::kWaitForLock: return wait_for_lock(call);
    case hints::kLock:
      order_.lock(call.thread, call.value);
      locks_.take(call.value, actor_of(call));
      ++thread.locks, ++locks_held_;
      break;
    case hints::kUnlock:
      order_.unlock(call.thread, call.value);
      locks_.give_back(call.value);
      if (thread.locks != 0)
        --thread.locks, --locks_held_;
      break;
    case hints::kFreshBytes: thread.manner.fresh_bytes = call.value; break;
    case hints::kHints: break;
  }
  update_special(call.thread);
  return std::nullopt;
}

void TeamHints::update_special(ThreadId id) {
  Thread& thread = threads_[id];
  thread.manner.is_unseen = thread.runtime_depth != 0;
  const uint32_t warp_size = order_.launch().warp_size;
  const LaneSet lane = only(id % warp_size);
  LaneSet& special = special_lanes_[id / warp_size];
  special = thread.manner == Manner{} ? special & ~lane : special | lane;
}

void TeamHints::use_up(uint32_t warp, LaneSet lanes) {
  for_each_in(lanes, [&](unsigned lane) {
    Manner& manner = threads_[order_.thread_at(warp, lane)].manner;
    manner.fresh_bytes = 0;
    manner.scope = Scope::kDevice;
    update_special(order_.thread_at(warp, lane));
  });
}

Actor TeamHints::actor_of(const Call& call) const {
  return {order_.self(), call.thread,
          &named(order_.launch()).sites->intern(call.team, call.step, 0, true)};
}

std::optional<Finding> TeamHints::arrive(const Call& call) {
  if (barrier_.arrivals == 0)
    barrier_ = {call.value, actor_of(call)};
  if (call.value != barrier_.name) {
    // The finding stands at a barrier, and of two at the later.
    std::pair one(barrier_.first, barrier_.name);
    std::pair other(actor_of(call), call.value);
    if (one.second == hints::kEndOfRegion ||
        (other.second != hints::kEndOfRegion &&
         one.first.where().place.line < other.first.where().place.line))
      std::swap(one, other);
    Finding finding{.kind = FindingKind::kBarrier,
                    .location = one.first.where().place,
                    .other_location = other.first.where().place,
                    .headline = "the threads of a team do not all reach the same barrier",
                    .advice =
                        "move the barrier, or the construct that ends with one, out of the "
                        "condition or the loop that only some threads enter"};
    one.first.where().explain_in(finding, one.first.name() + " waits here");
    other.first.where().explain_in(finding,
                                   other.first.name() + (other.second == hints::kEndOfRegion
                                                             ? " has come to the end of this region"
                                                             : " waits here"));
    return finding;
  }

  threads_[call.thread].is_at_barrier = true;
  if (++barrier_.arrivals < threads_[call.thread].barrier_threads)
    return std::nullopt;
  barrier_.arrivals = 0;
  for (Thread& thread : threads_)
    thread.is_at_barrier = false;
  order_.barrier();
  return std::nullopt;
}

std::optional<Finding> TeamHints::wait_for_lock(const Call& call) {
  const std::optional<HeldLocks::Holder> holder = locks_.find(call.value);
  if (!holder)
    return std::nullopt;
  const Actor& actor = holder->actor;
  const bool is_in_team = actor.author.team == order_.self().team;
  // A holder at a barrier waits for this very thread.
  const bool is_holder_stuck =
      is_in_team && (actor.thread == call.thread || threads_[actor.thread].is_at_barrier);
  if (!holder->has_team_ended && !is_holder_stuck)
    return std::nullopt;
  const Actor waiter = actor_of(call);
  Finding finding{
      .kind = FindingKind::kBarrier,
      .location = waiter.where().place,
      .other_location = actor.where().place,
      .headline = "a lock is never given back, so a thread would wait for it for ever",
      .advice = "give the lock back on every path, before any barrier and before taking it again"};
  waiter.where().explain_in(finding, waiter.name() + " waits for it");
  actor.where().explain_in(finding, actor.name() + " has taken it");
  return finding;
}

}  // namespace tenure::check
