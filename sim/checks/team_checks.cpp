#include "sim/checks/team_checks.h"

#include <algorithm>
#include <utility>

#include "sim/checks/vetted.h"
#include "sim/core/diagnosis.h"

namespace tenure::sim::checks {
namespace {

constexpr size_t kMostBarrierWords = 8;

/// Those of `lanes` whose accesses lie within the target.
uint64_t lanes_within(const Target& target, const WarpAccess& access, uint64_t lanes) {
  const auto holds = [&](unsigned lane) {
    return target.holds(access.address(lane), access.bytes);
  };
  if (access.addresses == nullptr && holds(std::countr_zero(lanes)) &&
      holds(std::bit_width(lanes) - 1))
    return lanes;
  uint64_t within = 0;
  for (; lanes != 0; lanes &= lanes - 1)
    within |= holds(std::countr_zero(lanes)) ? lanes & -lanes : 0;
  return within;
}

/// LLVM drops the memory order of NVIDIA's read-modify-writes, so they acquire unless the source
/// says otherwise. With no source, one lane alone is how the device runtime hands work over.
bool may_have_lost_its_order(const Launch& launch, const Touch& touch) {
  if (launch.hides_ordering)
    return false;
  const Whereabouts& where = launch.sites->locate(touch.site);
  return !where.is_relaxed && (where.has_statement() || std::has_single_bit(touch.lanes));
}

}  // namespace

TeamChecks::TeamChecks(KernelChecks& kernel)
    : kernel_(kernel),
      order_(kernel.history(), kernel.launch(), kernel.publications()),
      races_(order_),
      unset_(*kernel.launch()) {}

TeamChecks::~TeamChecks() {
  kernel_.collect(races_.take_races(), unset_.take_uses(), stale_.take_findings());
}

void TeamChecks::begin_team(uint64_t index, const Team& team) {
  team_ = &team;
  order_.begin_team(index);
  unset_.begin_team(index);
  is_shared_fresh_ = true;
  barrier_words_.clear();
  kernel_.count_team();
  const Launch& launch = order_.launch();
  if (launch.hides_ordering && launch.threads.volume() <= launch.warp_size &&
      !launch.sites->has_barriers)
    dropped_barriers_.emplace(*launch.sites);
}

void TeamChecks::end_team() {
  unset_.end_team();
  order_.end_team();
}

void TeamChecks::barrier() {
  if (dropped_barriers_ && team_->call_stack({}).size() > 1) {
    dropped_barriers_->note_barrier_in_callee();
  } else if (dropped_barriers_) {
    order_.launch().sites->has_barriers = true;
    dropped_barriers_.reset();
  }
  order_.barrier();
}

inline uint64_t TeamChecks::check_for_races(const Touch& touch) {
  if (dropped_barriers_) [[unlikely]] {
    if (dropped_barriers_->is_beyond_judging(touch.site, touch.access.space))
      return 0;
    if (dropped_barriers_->precedes(touch.site, touch.access))
      order_.barrier();
  }
  return races_.check(touch, *team_);
}

const Target& TeamChecks::shared_target() {
  if (!std::exchange(is_shared_fresh_, false))
    return shared_target_;
  const std::span<const std::byte> memory = team_->shared_memory();
  if (!shared_shadow_ || shared_shadow_->data != memory.data()) {
    shared_shadow_.emplace(0, memory.size(), memory.data(), Shadow::Contents::kUnset);
    shared_target_ = {0, memory.size(), &*shared_shadow_};
  }
  shared_shadow_->set_bytes.erase(0, memory.size());
  return shared_target_;
}

template <class Check>
void TeamChecks::for_each_touch(const WarpAccess& access, Use use, const Check& check) {
  Memo& memo = memos_[(access.code ^ access.code >> 9 ^ access.code >> 32) % memos_.size()];
  const LockSet locks = order_.locks(access.warp);
  if (memo.site == nullptr || memo.code != access.code || memo.site->locks != locks ||
      memo.site->use != use)
    memo = {access.code, &order_.launch().sites->intern(*team_, access, use, access.bytes, locks)};

  for (uint64_t rest = access.lanes; rest != 0;) {
    const Address address = access.address(std::countr_zero(rest));
    const Target* target = memo.target;
    if (access.space == MemorySpace::kShared)
      target = &shared_target();
    else if (target == nullptr || !target->holds(address, 1))
      target = memo.target = &kernel_.target_at(address);
    const uint64_t lanes = lanes_within(*target, access, rest);
    if (lanes != 0 && target->shadow != nullptr) {
      target->shadow->note_size(access.bytes);
      check(Touch{access, lanes, *target, *memo.site});
    }
    // A lane that straddles two targets goes unchecked.
    rest &= ~(lanes | (rest & -rest));
  }
}

bool TeamChecks::is_on_barrier_word(const WarpAccess& access) const {
  return !barrier_words_.empty() && access.space == MemorySpace::kShared &&
         std::ranges::count(barrier_words_, access.address(std::countr_zero(access.lanes))) != 0;
}

[[gnu::flatten]] bool TeamChecks::load(const WarpAccess& access) {
  if (is_on_barrier_word(access)) {
    order_.acquire(access.warp);
    return false;
  }
  const bool is_atomic = access.ordering != Ordering::kPlain;
  if (is_atomic)
    order_.note_atomic_read(access.warp, true);
  if (access.ordering == Ordering::kAcquires)
    order_.acquire(access.warp);

  bool traces = false;
  for_each_touch(access, is_atomic ? Use::kAtomicRead : Use::kRead, [&](const Touch& touch) {
    // Dropped barriers are told from the whole sequence of accesses.
    const bool may_skip = touch.target.vetted && !is_atomic && !dropped_barriers_;
    if (const uint64_t lanes = may_skip ? touch.target.vetted->other_lanes(touch) : touch.lanes)
      traces |= check_read(touch.only(lanes));
  });
  return traces;
}

[[gnu::noinline]] bool TeamChecks::check_read(const Touch& touch) {
  const bool is_current = stale_.read(touch, order_.self());
  const uint64_t widely_read = check_for_races(touch);
  if (!is_all_set(touch))
    return unset_.load(touch, *team_);
  if (widely_read != 0 && is_current && touch.target.vetted)
    touch.target.vetted->add(touch.only(widely_read));
  return false;
}

void TeamChecks::store(const WarpAccess& access) {
  if (access.space == MemorySpace::kPrivate)
    return unset_.store_privately(access);
  const bool is_on_barrier = is_on_barrier_word(access);
  const bool is_atomic = order_.drop_locks(access) || access.ordering != Ordering::kPlain;
  if (is_on_barrier)
    order_.acquire(access.warp);
  for_each_touch(access, is_atomic ? Use::kAtomicWrite : Use::kWrite, [&](const Touch& touch) {
    if (!is_on_barrier)
      check_for_races(touch);
    unset_.store(touch);
  });
  if (is_atomic || is_on_barrier) {
    order_.publish(access.warp);
    order_.tick();
  }
}

void TeamChecks::begin_atomic(const WarpAccess& access) {
  for_each_touch(access, Use::kAtomicWrite, [&](const Touch& touch) {
    stale_.read(touch, order_.self());
    check_for_races(touch);
  });
  order_.publish(access.warp);
  order_.tick();
}

uint64_t TeamChecks::take_locks(const Touch& touch, AtomicOutcome outcome, bool acquires) {
  const Launch& launch = order_.launch();
  const bool is_swap = outcome.kind == AtomicKind::kCompareAndSwap;
  if (outcome.kind == AtomicKind::kArithmetic || (!is_swap && outcome.turned_zero_to_one == 0))
    return 0;
  const Whereabouts& where = launch.sites->locate(touch.site);
  const LockKind kind = is_swap && where.takes_lock ? LockKind::kOpenMp
                        : where.has_statement()     ? LockKind::kClaim
                                                    : LockKind::kUnknown;
  // LLVM's lock for NVIDIA lets a thread in when its swap fails. That is not the program's fault.
  const bool lets_all_in = is_swap && !launch.hides_ordering &&
                           (kind == LockKind::kOpenMp ||
                            (kind == LockKind::kUnknown && acquires &&
                             order_.has_been_a_lock(touch.access.address(touch.first_lane()))));
  const Touch lockers =
      touch.only(touch.lanes & (lets_all_in ? ~0ULL : outcome.turned_zero_to_one));
  lockers.for_each_lane([&](unsigned lane) {
    order_.take_lock(touch.access.warp, lane, touch.access.address(lane), kind);
  });
  return lockers.lanes;
}

bool TeamChecks::waits_for_ever(const Touch& touch, AtomicOutcome outcome) const {
  const unsigned lane = touch.first_lane();
  return outcome.kind == AtomicKind::kCompareAndSwap && outcome.turned_zero_to_one == 0 &&
         order_.launch().hides_ordering && order_.launch().sites->locate(touch.site).takes_lock &&
         order_.is_held_for_ever(touch.access.warp, lane, touch.access.address(lane));
}

std::optional<Mistake> TeamChecks::end_atomic(const WarpAccess& access, AtomicOutcome outcome) {
  const bool is_swap = outcome.kind == AtomicKind::kCompareAndSwap;
  bool acquires = access.ordering == Ordering::kAcquires;
  bool is_stuck = false;
  uint64_t lockers = 0;
  for_each_touch(access, Use::kAtomicWrite, [&](const Touch& touch) {
    acquires |= outcome.returns_old_value && may_have_lost_its_order(order_.launch(), touch);
    if (is_swap && !touch.site.is_compare_and_swap)
      touch.site.is_compare_and_swap = true;
    if (touch.target.shadow->may_be_unset.load(std::memory_order_relaxed))
      unset_.update_atomically(touch, *team_, outcome.kind);
    is_stuck |= waits_for_ever(touch, outcome);
    lockers |= take_locks(touch, outcome, acquires);
  });
  if (!is_swap) {
    WarpAccess others = access;
    others.lanes &= ~lockers;
    order_.drop_locks(others);
  }
  order_.note_atomic_read(access.warp, false);

  const bool may_be_barrier = order_.launch().hides_ordering && outcome.returns_old_value &&
                              access.space == MemorySpace::kShared &&
                              outcome.kind == AtomicKind::kArithmetic &&
                              std::has_single_bit(access.lanes);
  if (may_be_barrier && !is_on_barrier_word(access) && barrier_words_.size() < kMostBarrierWords)
    barrier_words_.push_back(access.address(std::countr_zero(access.lanes)));
  if (lockers != 0 || may_be_barrier || acquires)
    order_.acquire(access.warp);
  return is_stuck ? std::optional(abandoned_lock()) : std::nullopt;
}

bool TeamChecks::mistake(const WarpStep& step, const Mistake& mistake, Address address) {
  // The instruction's other lanes may need a site of another use.
  const Site& site = order_.launch().sites->intern(*team_, step, Use::kRead, 0, ~LockSet{0});
  return kernel_.note_mistake(site, step, order_.self().team, mistake, address);
}

}  // namespace tenure::sim::checks
