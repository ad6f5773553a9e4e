#include "sim/checks/ordering.h"

#include <algorithm>
#include <utility>

namespace tenure::sim::checks {
namespace {

constexpr size_t kMostHeldLocks = 64;

}  // namespace

void Publications::OfTeam::add(uint32_t warp, Entry entry) {
  const std::lock_guard lock(mutex_);
  entries_.resize(std::max<size_t>(entries_.size(), warp + 1));
  std::array<Entry, 4>& entries = entries_[warp];
  if (entries.back().acquisitions != entry.acquisitions) {
    if (entries.front().warp_until != 0)
      entries[1].acquisitions = entries[0].acquisitions;
    std::shift_left(entries.begin(), entries.end(), 1);
  }
  entries.back() = entry;
}

bool Publications::OfTeam::covers(Stamp stamp, uint32_t warp, uint64_t acquisition) const {
  const std::lock_guard lock(mutex_);
  for (size_t publisher = 0; publisher < entries_.size(); ++publisher)
    for (const Entry& entry : entries_[publisher])
      if (entry.acquisitions < acquisition &&
          stamp < (publisher == warp ? entry.warp_until : entry.team_until))
        return true;
  return false;
}

Publications::OfTeam& Publications::of_team(uint64_t team) {
  const std::lock_guard lock(mutex_);
  return teams_[team];
}

const Publications::OfTeam* Publications::find(uint64_t team) const {
  const std::lock_guard lock(mutex_);
  const auto found = teams_.find(team);
  return found != teams_.end() ? &found->second : nullptr;
}

LockSet Publications::bit_of(Address lock) {
  constexpr size_t kBits = 32;
  const std::lock_guard guard(mutex_);
  const size_t index = std::ranges::find(first_locks_, lock) - first_locks_.begin();
  if (index == kBits)
    return LockSet{1} << (lock / 4 * 0x9E37'79B9'7F4A'7C15 >> 59);
  if (index == first_locks_.size())
    first_locks_.push_back(lock);
  return LockSet{1} << index;
}

void Publications::abandon(Address lock) {
  const std::lock_guard guard(mutex_);
  abandoned_locks_.insert(lock);
}

bool Publications::is_abandoned(Address lock) const {
  const std::lock_guard guard(mutex_);
  return abandoned_locks_.contains(lock);
}

bool TeamOrder::Warp::holds(unsigned lane, Address address) const {
  return std::ranges::any_of(
      held, [&](const HeldLock& lock) { return lock.lane == lane && lock.address == address; });
}

void TeamOrder::Warp::update_locks() {
  locks = 0;
  for (const HeldLock& lock : held)
    locks |= lock.bit;
}

TeamOrder::TeamOrder(WorkHistory& history, LaunchPtr launch, Publications& publications)
    : history_(history),
      publications_(publications),
      self_{std::move(launch)},
      warps_((self_.launch->threads.volume() - 1) / self_.launch->warp_size + 1) {}

void TeamOrder::begin_team(uint64_t team) {
  self_.team = team;
  published_ = nullptr;
  std::ranges::fill(warps_, Warp{});
  now_ = barrier_ = launch().begin + static_cast<Time>(team) * kEra;
  eras_.assign(1, now_);
  update_horizons();
}

void TeamOrder::end_team() {
  for (const Warp& warp : warps_)
    for (const HeldLock& lock : warp.held)
      if (lock.kind == LockKind::kOpenMp)
        publications_.abandon(lock.address);
}

void TeamOrder::update_horizons() {
  const Time era = eras_.back();
  const bool has_one_era = eras_.size() == 1;
  horizons_ = {Horizon{launch().settled, era, std::max(era, barrier_),
                       has_one_era && launch().settled == launch().begin},
               // Shared memory starts afresh at each barrier, as far as races go.
               Horizon{barrier_, era, std::max(era, barrier_), barrier_ >= era}};
}

void TeamOrder::tick() {
  now_ += kTick;
  if (era_of(now_) == eras_.back())
    return;
  now_ = eras_.emplace_back(history_.another_era(self_));
  update_horizons();
}

void TeamOrder::barrier() {
  tick();
  barrier_ = now_;
  update_horizons();
  uint64_t acquisition = 0;
  Time trusts_until = 0;
  for (const Warp& warp : warps_) {
    acquisition = std::max(acquisition, warp.acquisition);
    trusts_until = std::max(trusts_until, warp.trusts_until);
  }
  for (Warp& warp : warps_) {
    warp.acquisition = acquisition;
    warp.trusts_until = trusts_until;
  }
}

void TeamOrder::sync_warp(uint32_t warp) {
  tick();
  warps_[warp].synced = now_;
}

void TeamOrder::fence(uint32_t warp) {
  Warp& state = warps_[warp];
  if (std::exchange(state.has_read, false))
    acquire(warp);
  if (std::exchange(state.has_loaded, false)) {
    tick();
    state.trusts_until = now_;
  }
}

void TeamOrder::publish(uint32_t warp) {
  if (published_ == nullptr)
    published_ = &publications_.of_team(self_.team);
  published_->add(warp, {publications_.acquisitions, now_ + kTick, barrier_});
}

void TeamOrder::acquire(uint32_t warp) { warps_[warp].acquisition = ++publications_.acquisitions; }

void TeamOrder::note_atomic_read(uint32_t warp, bool is_load) {
  warps_[warp].has_read = true;
  warps_[warp].has_loaded |= is_load && launch().hides_ordering;
}

void TeamOrder::take_lock(uint32_t warp, unsigned lane, Address address, LockKind kind) {
  Warp& state = warps_[warp];
  const LockSet bit = publications_.bit_of(address);
  publications_.taken_locks |= bit;
  if (kind == LockKind::kOpenMp) {
    publications_.proven_locks |= bit;
    // The optimiser may drop the end of a critical section, which has then ended by the next one.
    // It shows when its thread ends, or comes round to it again.
    for (HeldLock& lock : state.held) {
      if (lock.lane == lane && lock.address == address && lock.encloses_another)
        publications_.abandon(address);
      lock.encloses_another |= lock.lane == lane && lock.address != address;
    }
    std::erase_if(state.held, [&](const HeldLock& lock) {
      return lock.kind == LockKind::kOpenMp && publications_.is_abandoned(lock.address);
    });
  }
  if (!state.holds(lane, address)) {
    if (state.held.size() == kMostHeldLocks)
      state.held.erase(state.held.begin());
    state.held.push_back(
        {address, lane, kind, kind == LockKind::kClaim ? bit & publications_.proven_locks : bit});
  }
  state.update_locks();
}

bool TeamOrder::is_held_for_ever(uint32_t warp, unsigned lane, Address address) const {
  return warps_[warp].holds(lane, address) || publications_.is_abandoned(address);
}

bool TeamOrder::has_been_a_lock(Address address) const {
  return publications_.taken_locks != 0 &&
         (publications_.taken_locks & publications_.bit_of(address)) != 0;
}

bool TeamOrder::drop_locks(const WarpAccess& access) {
  Warp& state = warps_[access.warp];
  if (state.held.empty())
    return false;
  const size_t dropped = std::erase_if(state.held, [&](const HeldLock& lock) {
    if ((access.lanes >> lock.lane & 1) == 0 || access.address(lock.lane) != lock.address)
      return false;
    publications_.proven_locks |= publications_.bit_of(lock.address);
    return true;
  });
  state.update_locks();
  return dropped != 0;
}

bool TeamOrder::is_own(Stamp stamp) const {
  return era_of(stamp) == eras_.back() || std::ranges::binary_search(eras_, era_of(stamp));
}

std::optional<Author> TeamOrder::author_of(Stamp stamp) {
  if (stamp >= launch().begin && stamp < launch().end)
    return Author{self_.launch, static_cast<uint64_t>((stamp - launch().begin) / kEra)};
  if (last_author_.first != era_of(stamp))
    last_author_ = {era_of(stamp), history_.author_of(stamp)};
  return last_author_.second;
}

bool TeamOrder::are_under_other_locks(Stamp earlier, LockSet mine) const {
  if (mine == 0)
    return false;
  const LockSet theirs = self_.site(earlier).locks;
  return (theirs & publications_.proven_locks) != 0 && (theirs & mine) == 0 &&
         (mine & publications_.proven_locks) != 0;
}

Disorder TeamOrder::judge(Stamp earlier, Stamp now, MemorySpace space) {
  if (earlier < horizon(space).settled)
    return Disorder::kNone;
  const uint32_t their_warp = thread_of(earlier) / launch().warp_size;
  const uint32_t my_warp = thread_of(now) / launch().warp_size;
  const Warp& mine = warps_[my_warp];
  const Publications::OfTeam* published = published_;
  Disorder disorder = Disorder::kSameTeam;

  if (is_own(earlier)) {
    if (earlier < barrier_ || thread_of(earlier) == thread_of(now) ||
        (their_warp == my_warp && earlier < mine.synced) || earlier < mine.trusts_until)
      return Disorder::kNone;
  } else {
    const std::optional<Author> author = author_of(earlier);
    if (space == MemorySpace::kShared || !author || mine.trusts_until != 0)
      return Disorder::kNone;
    if (author->launch != self_.launch)
      return launch().after.contains(author->launch->work) || mine.acquisition != 0
                 ? Disorder::kNone
                 : Disorder::kOtherKernel;
    published = mine.acquisition != 0 ? publications_.find(author->team) : nullptr;
    disorder = Disorder::kOtherTeam;
  }
  if (mine.locks != 0 && (self_.site(earlier).locks & mine.locks) != 0)
    return Disorder::kNone;
  if (mine.acquisition == 0 || published == nullptr ||
      !published->covers(earlier, their_warp, mine.acquisition))
    return disorder;
  return are_under_other_locks(earlier, mine.locks) ? Disorder::kOtherLock : Disorder::kNone;
}

bool TeamOrder::may_follow_others(Stamp flagged, uint32_t warp) const {
  const Warp& mine = warps_[warp];
  return mine.acquisition != 0 || ((flagged & kManyTeams) == 0 && mine.synced > barrier_);
}

}  // namespace tenure::sim::checks
