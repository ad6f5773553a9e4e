#include "check/watch/team_hints.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace tenure::check {
namespace {

/// The name of the barrier at the end of any region.
constexpr hints::Value kEndOfRegion = 1;

}  // namespace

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
  warps_.assign(order_.launch().warps(), {});
  threads_.clear();
  locks_held_ = barrier_.arrivals = 0;
}

void TeamHints::end_team() {
  if (locks_held_ != 0)
    locks_.end_team(order_.self().team);
}

std::optional<Finding> TeamHints::take(hints::Hint hint, const WarpStep& step,
                                       const std::byte* values, const Team& team) {
  const auto value_of = [&](unsigned lane) {
    hints::Value value = 0;
    std::memcpy(&value, values + lane * sizeof value, sizeof value);
    return value;
  };
  for (LaneSet rest = step.lanes; rest != 0;) {
    const hints::Value value = value_of(first_of(rest));
    LaneSet alike = rest;
    // Values that repeat with a period of one are all the same.
    const std::byte* const first = values + first_of(rest) * sizeof value;
    if (!are_neighbours(rest) ||
        std::memcmp(first, first + sizeof value, (std::popcount(rest) - 1) * sizeof value) != 0)
      for_each_in(rest,
                  [&](unsigned lane) { alike &= value_of(lane) == value ? rest : ~only(lane); });
    rest &= ~alike;
    if (std::optional<Finding> finding = take(hint, {{step.code, alike, step.warp}, team, value}))
      return finding;
  }
  return std::nullopt;
}

std::optional<Finding> TeamHints::take(hints::Hint hint, const Call& call) {
  const WarpStep& step = call.step;
  switch (hint) {
    case hints::kEnterRuntime: enter_runtime(step); break;
    case hints::kLeaveRuntime: leave_runtime(step); break;
    case hints::kEndOfRegion:
      return arrive(call, {kEndOfRegion, static_cast<unsigned>(call.value)});
    case hints::kBarrier: {
      std::optional<Finding> finding = arrive(call, hints::Barrier::decode(call.value));
      enter_runtime(step);
      return finding;
    }
    case hints::kWholeTeam:
      if (!is_any_in_runtime())
        order_.barrier();
      break;
    default:
      for (LaneSet rest = step.lanes; rest != 0; rest &= rest - 1)
        if (std::optional<Finding> finding =
                take_from_one(hint, {{step.code, rest & -rest, step.warp}, call.team, call.value}))
          return finding;
  }
  return std::nullopt;
}

std::optional<Finding> TeamHints::take_from_one(hints::Hint hint, const Call& call) {
  const unsigned lane = first_of(call.step.lanes);
  const ThreadId id = thread_of(call);
  Thread& thread = change_thread(call.step.warp, lane);
  switch (hint) {
    case hints::kAtomic:
      thread.manner.atomic = call.value;
      if (call.value == 0)
        thread.manner.scope = Scope::kDevice;
      break;
    case hints::kNarrowScope:
      thread.manner.scope = call.value != 0 ? Scope::kTeam : Scope::kDevice;
      break;
    case hints::kFence:
      order_.fence(id, {memory_order_of(static_cast<hints::Order>(call.value)),
                        std::exchange(thread.manner.scope, Scope::kDevice)});
      break;
    case hints::kOutsideLocal: return leave_local_variable(call);
    case hints::kWaitForLock: return wait_for_lock(call);
    case hints::kLock:
      order_.lock(id, call.value);
      locks_.take(call.value, actor_of(call));
      ++thread.locks, ++locks_held_;
      break;
    case hints::kUnlock:
      order_.unlock(id, call.value);
      locks_.give_back(call.value);
      if (thread.locks != 0)
        --thread.locks, --locks_held_;
      break;
    case hints::kFreshBytes: thread.manner.fresh_bytes = call.value; break;
    default: break;
  }
  update_announced(call.step.warp, lane);
  return std::nullopt;
}

void TeamHints::enter_runtime(const WarpStep& step) {
  LaneSet carry = step.lanes;
  for (LaneSet& bit : warps_[step.warp].depth) {
    bit ^= carry;
    carry &= ~bit;  // A digit that has turned to zero carries.
  }
  warps_[step.warp].in_runtime |= step.lanes;
}

void TeamHints::leave_runtime(const WarpStep& step) {
  Warp& warp = warps_[step.warp];
  LaneSet borrow = step.lanes & std::exchange(warp.in_runtime, 0);
  for (LaneSet& bit : warp.depth) {
    bit ^= borrow;
    borrow &= bit;  // A digit that has turned to one borrows.
    warp.in_runtime |= bit;
  }
}

TeamHints::Thread& TeamHints::change_thread(uint32_t warp, unsigned lane) {
  threads_.resize(warps_.size() * order_.launch().warp_size);
  return threads_[order_.thread_at(warp, lane)];
}

void TeamHints::update_announced(uint32_t warp, unsigned lane) {
  LaneSet& announced = warps_[warp].announced;
  announced = change_thread(warp, lane).manner == Manner{} ? announced & ~only(lane)
                                                           : announced | only(lane);
}

TeamHints::Manner TeamHints::manner_of(uint32_t warp, unsigned lane) const {
  Manner manner;
  if ((warps_[warp].announced & only(lane)) != 0)
    manner = threads_[order_.thread_at(warp, lane)].manner;
  manner.is_unseen = (warps_[warp].in_runtime & only(lane)) != 0;
  return manner;
}

LaneSet TeamHints::lanes_like_first(uint32_t warp, LaneSet lanes) const {
  const LaneSet first = lanes & -lanes;
  const auto like_first_in = [&](LaneSet set) { return (set & first) != 0 ? set : ~set; };
  lanes &= like_first_in(warps_[warp].in_runtime) & like_first_in(warps_[warp].announced);
  if ((warps_[warp].announced & first) == 0)
    return lanes;
  const Manner manner = manner_of(warp, first_of(first));
  for_each_in(lanes, [&](unsigned lane) {
    if (manner_of(warp, lane) != manner)
      lanes &= ~only(lane);
  });
  return lanes;
}

void TeamHints::use_up(uint32_t warp, LaneSet lanes) {
  for_each_in(lanes & warps_[warp].announced, [&](unsigned lane) {
    Manner& manner = change_thread(warp, lane).manner;
    manner.fresh_bytes = 0;
    manner.scope = Scope::kDevice;
    update_announced(warp, lane);
  });
}

Actor TeamHints::actor_of(const Call& call) const {
  return {order_.self(), thread_of(call),
          &named(order_.launch()).sites->intern(call.team, call.step, 0, true)};
}

std::optional<Finding> TeamHints::arrive(const Call& given, hints::Barrier barrier) {
  // Code that the compiler makes for a reduction has barriers too.
  const LaneSet seen = given.step.lanes & ~warps_[given.step.warp].in_runtime;
  if (seen == 0)
    return std::nullopt;
  const Call call{{given.step.code, seen, given.step.warp}, given.team, barrier.name};
  if (barrier_.arrivals == 0) {
    // A loop ends the same region again and again, and to find a site takes long.
    const bool is_known = call.value == kEndOfRegion && barrier_.name == call.value &&
                          barrier_.code == call.step.code;
    if (!is_known)
      barrier_.first = actor_of(call);
    barrier_.first.author.team = order_.self().team;
    barrier_.first.thread = thread_of(call);
    barrier_.name = call.value;
    barrier_.code = call.step.code;
  }
  if (call.value != barrier_.name) {
    // The finding stands at a barrier, and of two at the later.
    std::pair one(barrier_.first, barrier_.name);
    std::pair other(actor_of(call), call.value);
    if (one.second == kEndOfRegion ||
        (other.second != kEndOfRegion &&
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
    other.first.where().explain_in(
        finding,
        other.first.name() +
            (other.second == kEndOfRegion ? " has come to the end of this region" : " waits here"));
    return finding;
  }

  warps_[call.step.warp].at_barrier |= call.step.lanes;
  barrier_.arrivals += std::popcount(call.step.lanes);
  if (barrier_.arrivals < barrier.threads)
    return std::nullopt;
  barrier_.arrivals = 0;
  for (Warp& warp : warps_)
    warp.at_barrier = 0;
  order_.barrier();
  return std::nullopt;
}

Finding TeamHints::leave_local_variable(const Call& call) const {
  Finding finding{.kind = FindingKind::kOutOfBounds,
                  .headline = fmt::format("a local variable of {} bytes is accessed at offset {}",
                                          call.value >> 32, static_cast<int32_t>(call.value)),
                  .advice = "check the index against the size of the array"};
  const Actor actor = actor_of(call);
  actor.where().lead(finding, "by " + actor.name());
  return finding;
}

std::optional<Finding> TeamHints::wait_for_lock(const Call& call) {
  const std::optional<HeldLocks::Holder> holder = locks_.find(call.value);
  if (!holder)
    return std::nullopt;
  const Actor& actor = holder->actor;
  const bool is_in_team = actor.author.team == order_.self().team;
  // A holder at a barrier waits for this very thread.
  const uint32_t warp_size = order_.launch().warp_size;
  const bool is_holder_stuck =
      is_in_team &&
      (actor.thread == thread_of(call) ||
       (warps_[actor.thread / warp_size].at_barrier & only(actor.thread % warp_size)) != 0);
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
