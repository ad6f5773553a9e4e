#include "check/order/team_order.h"

#include <algorithm>
#include <utility>

namespace tenure::check {
namespace {

constexpr size_t index_of(Scope scope) { return static_cast<size_t>(scope); }
constexpr size_t kInTeam = index_of(Scope::kTeam);
constexpr size_t kInDevice = index_of(Scope::kDevice);

}  // namespace

TeamOrder::TeamOrder(History& history, LaunchPtr launch)
    : history_(history), self_{std::move(launch)} {}

void TeamOrder::begin_team(uint64_t team) {
  self_.team = team;
  now_ = self_.key();
  horizon_ = {.settled = launch().begin,
              .plain_end = launch().end(),
              .home = now_,
              .own_begin = now_,
              .own_end = now_ + kTeamEpochs,
              .barrier = now_};
  spans_.assign(1, {horizon_.own_begin, horizon_.own_end});
  shared_clock_ = {};
  threads_.clear();
  has_fenced_ = false;
  if (!locks_.empty())
    locks_.clear();
  with_clocks_.assign(launch().warps(), 0);
  active_.assign(launch().warps(), 0);
}

Horizon TeamOrder::private_horizon() const {
  return {.settled = horizon_.barrier, .own_end = INT64_MAX, .barrier = horizon_.barrier};
}

void TeamOrder::tick() {
  now_ += kTick;
  if (now_ < horizon_.own_end)
    return;
  const History::Span more =
      history_.more_epochs(self_, 4 * (horizon_.own_end - horizon_.own_begin));
  now_ = horizon_.own_begin = more.begin;
  horizon_.own_end = more.end;
  spans_.emplace_back(more.begin, more.end);
}

void TeamOrder::barrier() {
  // Barriers often come several in a row, and the team's first epochs are the quickest.
  if (now_ != horizon_.barrier || std::ranges::any_of(active_, std::identity()))
    tick();
  horizon_.barrier = now_;
  for (Thread& thread : threads_) {
    if (std::exchange(thread.knows_other_teams, false))
      shared_clock_.join(thread.clock);
    // What these would tell the team, the barrier has told it.
    thread.clock = thread.pending[kInTeam] = {};
    thread.fenced[kInTeam] = {};
  }
  std::ranges::fill(with_clocks_, 0);
  std::ranges::fill(active_, 0);
}

void TeamOrder::barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting) {
  tick();
  Clock met;
  bool knows_other_teams = false;
  for (uint32_t warp = 0; warp < arrived.size(); ++warp)
    met.join(gather(warp, arrived[warp], knows_other_teams));
  for (uint32_t warp = 0; warp < waiting.size(); ++warp) {
    for_each_in(waiting[warp], [&](unsigned lane) {
      Thread& thread = state_of(thread_at(warp, lane));
      thread.clock = met;
      thread.knows_other_teams = knows_other_teams;
    });
    with_clocks_[warp] |= waiting[warp];
  }
}

void TeamOrder::sync_warp(uint32_t warp, LaneSet lanes) {
  if (launch().warps_are_threads)
    return;
  std::vector<LaneSet> met(warp + 1);
  met[warp] = lanes;
  barrier(met, met);
}

Clock TeamOrder::gather(uint32_t warp, LaneSet lanes, bool& knows_other_teams) const {
  if (lanes == 0)
    return {};
  Clock clock;
  for_each_in(lanes & with_clocks_[warp], [&](unsigned lane) {
    const Thread& thread = threads_[thread_at(warp, lane)];
    clock.join(thread.clock);
    knows_other_teams |= thread.knows_other_teams;
  });
  clock.join(Clock::of_lanes({self_.key(), warp}, lanes, now_));
  return clock;
}

TeamOrder::Thread& TeamOrder::state_of(ThreadId thread) {
  threads_.resize(launch().warps() * launch().warp_size);
  return threads_[thread];
}

void TeamOrder::acquire(ThreadId thread, const Clock& clock, Scope scope) {
  if (clock.is_empty())
    return;
  Thread& state = state_of(thread);
  state.clock.join(clock);
  state.knows_other_teams |= scope == Scope::kDevice;
  with_clocks_[thread / launch().warp_size] |=
      launch().warps_are_threads ? ~LaneSet{0} : only(thread % launch().warp_size);
}

TeamOrder::View TeamOrder::take_view(ThreadId thread) {
  tick();
  View view{shared_clock_, horizon_.barrier, now_};
  if (!threads_.empty())
    view.heard.join(threads_[thread].clock);
  return view;
}

Clock TeamOrder::clock_of(const View& view, ThreadId thread) const {
  if (view.until == 0)
    return {};
  Clock clock = Clock::of_lanes({self_.key(), thread / launch().warp_size},
                                only(thread % launch().warp_size), view.until);
  if (view.barrier != self_.key())
    clock.join(Clock::of_team(self_.key(), view.barrier));
  clock.join(view.heard);
  return clock;
}

void TeamOrder::lock(ThreadId thread, uint64_t key) {
  const Thread& holder = locks_[key];
  acquire(thread, holder.clock, holder.knows_other_teams ? Scope::kDevice : Scope::kTeam);
}

void TeamOrder::unlock(ThreadId thread, uint64_t key) {
  locks_[key] = {.clock = clock_of(take_view(thread), thread),
                 .knows_other_teams = state_of(thread).knows_other_teams};
}

void TeamOrder::fence(ThreadId thread, Ordering ordering) {
  if (acquires(ordering.order) && !threads_.empty()) {
    // A clock from within the team may tell of other teams too.
    for (size_t scope = kInTeam; scope <= index_of(ordering.scope); ++scope)
      acquire(thread, std::exchange(threads_[thread].pending[scope], {}), Scope::kDevice);
  }
  if (releases(ordering.order)) {
    const View view = take_view(thread);
    std::fill_n(state_of(thread).fenced.begin(), index_of(ordering.scope) + 1, view);
    has_fenced_ = true;
  }
}

void TeamOrder::forget_fences(ThreadId thread, Scope scope) {
  std::array<View, 2>& fenced = state_of(thread).fenced;
  std::fill(fenced.begin() + index_of(scope), fenced.end(), View{});
}

void TeamOrder::read_from(const ReleaseSequence& sequence, ThreadId thread, Ordering ordering) {
  if (sequence.launch != self_.launch)
    history_.note_hearing(self_.launch, sequence.launch);
  std::array<Clock, 2> read;
  if (const auto own = sequence.of_teams.find(self_.key()); own != sequence.of_teams.end())
    read[kInTeam] = own->second;
  if (ordering.scope == Scope::kDevice)
    read[kInDevice] = sequence.of_device;
  for (const size_t scope : {kInDevice, kInTeam}) {
    if (acquires(ordering.order))
      acquire(thread, read[scope], Scope::kDevice);
    else if (!read[scope].is_empty())
      state_of(thread).pending[scope].join(read[scope]);
  }
}

bool TeamOrder::has_release(ThreadId thread, Ordering ordering) const {
  return releases(ordering.order) ||
         (has_fenced_ && (threads_[thread].fenced[kInTeam].until != 0 ||
                          threads_[thread].fenced[kInDevice].until != 0));
}

void TeamOrder::release_to(ReleaseSequence& sequence, ThreadId thread, Ordering ordering) {
  std::array<Clock, 2> released;
  if (releases(ordering.order))
    released.fill(clock_of(take_view(thread), thread));
  else
    for (const size_t scope : {kInTeam, kInDevice})
      released[scope] = clock_of(threads_[thread].fenced[scope], thread);
  sequence.of_teams[self_.key()].join(released[kInTeam]);
  if (ordering.scope == Scope::kDevice)
    sequence.of_device.join(released[kInDevice]);
}

bool TeamOrder::is_own(Stamp stamp) const {
  return std::ranges::any_of(
      spans_, [&](const auto& span) { return span.first <= stamp && stamp < span.second; });
}

std::optional<Author> TeamOrder::author_of(Stamp stamp) {
  if (is_own(stamp))
    return self_;
  if (!last_span_ || !last_span_->holds(stamp))
    last_span_ = history_.span_of(stamp);
  return last_span_ ? std::optional(last_span_->author_of(stamp)) : std::nullopt;
}

LaneSet TeamOrder::known_lanes(ThreadId thread, Clock::Warp warp, Stamp stamp) const {
  return shared_clock_.known_lanes(warp, stamp) |
         (threads_.empty() ? 0 : threads_[thread].clock.known_lanes(warp, stamp));
}

bool TeamOrder::knows_all_of(ThreadId thread, Epoch team, Stamp stamp) const {
  if (team == self_.key())
    return stamp < horizon_.barrier;
  return shared_clock_.knows_all_of(team, stamp) ||
         (!threads_.empty() && threads_[thread].clock.knows_all_of(team, stamp));
}

TeamOrder::Answer TeamOrder::follows(ThreadId thread, Stamp stamp) {
  const std::optional<Author> author = author_of(stamp);
  if (!author)
    return Answer::kForgotten;
  const Launch& theirs = *author->launch;
  const ThreadId other = thread_of(stamp);
  const bool is_known = (&theirs != &launch() && launch().follows(theirs)) ||
                        (author->key() == self_.key() && other == thread) ||
                        knows_all_of(thread, author->key(), stamp) ||
                        (known_lanes(thread, {author->key(), other / theirs.warp_size}, stamp) &
                         only(other % theirs.warp_size)) != 0;
  return is_known ? Answer::kYes : Answer::kNo;
}

bool TeamOrder::may_follow_by_relay(Stamp stamp) {
  const LaunchPtr theirs = author_of(stamp)->launch;
  return theirs != self_.launch && history_.may_have_relayed(theirs, self_.launch);
}

bool TeamOrder::follows_crowd(ThreadId thread, Stamp stamp) {
  const std::optional<Author> author = crowd_of(stamp) != 0 ? author_of(stamp) : std::nullopt;
  if (!author || (author->launch != self_.launch && launch().follows(*author->launch)))
    return true;
  if (crowd_of(stamp) == kCrowdOfLaunch)
    return false;
  if (knows_all_of(thread, author->key(), stamp))
    return true;
  if (author->key() != self_.key())
    return false;

  // The crowd is among the threads that have been active since the barrier.
  const uint32_t warp_size = launch().warp_size;
  for (uint32_t warp = 0; warp < active_.size(); ++warp) {
    if (crowd_of(stamp) == kCrowdOfWarp && warp != thread_of(stamp) / warp_size)
      continue;
    const LaneSet self = warp == thread / warp_size ? only(thread % warp_size) : 0;
    if ((active_[warp] & ~self & ~known_lanes(thread, {self_.key(), warp}, stamp)) != 0)
      return false;
  }
  return true;
}

}  // namespace tenure::check
