#include "check/watch/team_checks.h"

#include <utility>

#include "check/report/findings.h"

namespace tenure::check {
namespace {

/// Those of `lanes` whose accesses begin within the target.
LaneSet lanes_within(const Target& target, const WarpAccess& access, LaneSet lanes) {
  const auto holds = [&](unsigned lane) { return target.holds(access.address(lane)); };
  if (access.addresses == nullptr && holds(first_of(lanes)) && holds(last_of(lanes)))
    return lanes;
  LaneSet within = 0;
  for_each_in(lanes, [&](unsigned lane) { within |= LaneSet{holds(lane)} << lane; });
  return within;
}

void set_once(std::atomic<bool>& flag) {
  if (!flag.load(std::memory_order_relaxed))
    flag = true;
}

Shadow& shadow_of(const Touch& touch) {
  return static_cast<Watched*>(touch.target.contents)->shadow;
}

/// What the runtime writes, as to a lock, is no result, and uses up what was there.
void note_results(const Touch& touch, bool is_seen) {
  Contents& contents = *touch.target.contents;
  if (!touch.target.mapping)
    return;
  Target::note(touch.target.was_written);
  touch.for_each_range([&](uint64_t begin, uint64_t end) {
    is_seen ? contents.write(begin, end) : contents.read(begin, end);
  });
}

/// Makes `access` the atomic one that the thread has announced. `narrowed` is room for its
/// addresses.
void apply(hints::Atomic atomic, Scope scope, WarpAccess& access,
           std::array<Address, 64>& narrowed) {
  access.ordering = {memory_order_of(atomic.order), scope};
  if (access.bytes <= atomic.bytes)
    return;
  for_each_in(access.lanes, [&](unsigned lane) {
    narrowed[lane] = access.address(lane) + atomic.offset_in_word;
  });
  access.addresses = narrowed.data();
  access.bytes = atomic.bytes;
}

}  // namespace

TeamChecks::TeamChecks(KernelChecks& kernel)
    : kernel_(kernel),
      order_(kernel.checker().history(), kernel.launch()),
      races_(order_,
             kernel.hints() ? nullptr
                            : &hidden_.emplace(kernel.checker().traffic(), kernel.publications(),
                                               order_, kernel.code().hides),
             kernel.code().hides),
      unset_(*kernel.launch()),
      atomics_(kernel.checker().atomics_mutex(), std::defer_lock),
      last_loads_(kernel.launch()->warps()) {
  if (kernel.hints())
    hints_.emplace(order_, kernel.held_locks());
  else
    doubts_.emplace(*kernel.launch(), kernel.code());
  if (findings::is_wanted(FindingKind::kNan))
    nan_.emplace(*kernel.launch());
  if (kernel.code().hides.only_widths)
    spin_locks_.emplace(order_);
}

TeamChecks::~TeamChecks() {
  kernel_.collect(races_.take_races(), unset_.take_uses(), stale_.take_findings());
  if (doubts_)
    kernel_.collect({}, {}, doubts_->take_findings());
  if (nan_)
    kernel_.collect({}, {}, nan_->take_findings());
}

void TeamChecks::begin_team(uint64_t index, Team& team) {
  team_ = &team;
  order_.begin_team(index);
  unset_.begin_team(index);
  if (nan_)
    nan_->begin_team(index, team);
  hints_ ? hints_->begin_team() : hidden_->begin_team();
  if (spin_locks_)
    spin_locks_->begin_team();
  is_shared_fresh_ = true;
  repeats_ = 0;
  kernel_.count_team();
}

bool TeamChecks::may_go_on() {
  if (interruption::is_pending())
    kernel_.note_positions(order_.self().team, team_->positions());
  return !kernel_.is_stopped();
}

void TeamChecks::end_team() {
  unset_.end_team();
  if (hints_)
    hints_->end_team();
}

const Target& TeamChecks::shared_target() {
  if (!std::exchange(is_shared_fresh_, false))
    return shared_target_;
  const std::span<std::byte> memory = team_->shared_memory();
  if (!shared_memory_ || shared_memory_->data != memory.data()) {
    shared_memory_.emplace(0, memory.size(), memory.data(), Contents::Start::kUnset);
    shared_target_ = {0, memory.size(), &*shared_memory_};
  }
  shared_memory_->set_bytes.erase(0, memory.size());
  shared_memory_->shadow.clear(0, (memory.size() + 7) / 8 * 8);
  return shared_target_;
}

TeamChecks::Memo& TeamChecks::memo_of(const WarpAccess& access) {
  return memos_[(access.code ^ access.code >> 9 ^ access.code >> 32) % memos_.size()];
}

const Site& TeamChecks::site_of(const WarpAccess& access) {
  Memo& memo = memo_of(access);
  if (memo.site == nullptr || memo.code != access.code)
    memo = {access.code, &kernel_.launch()->sites->intern(*team_, access, access.bytes)};
  return *memo.site;
}

void TeamChecks::count_repeats(const WarpAccess& access, Memo& memo) {
  constexpr uint32_t kRepeatsOfPolling = 1 << 18;
  const Address address = access.address(first_of(access.lanes));
  const bool is_repeated = std::exchange(memo.address, address) == address;
  if (std::exchange(memo.warp, access.warp) != access.warp)
    return;
  repeats_ = is_repeated ? repeats_ + 1 : 0;
  if (repeats_ == kRepeatsOfPolling) [[unlikely]]
    kernel_.note_polling();
}

template <class Check>
LaneSet TeamChecks::for_each_target(const WarpAccess& access, const Site* site,
                                    const Check& check) {
  Memo& memo = memo_of(access);
  if (site == nullptr)
    site = &site_of(access);
  count_repeats(access, memo);

  LaneSet checked = 0;
  for (LaneSet rest = access.lanes; rest != 0;) {
    const Address address = access.address(first_of(rest));
    const Target* target = memo.target;
    if (access.space == MemorySpace::kShared)
      target = &shared_target();
    else if (target == nullptr || !target->holds(address))
      target = memo.target = &kernel_.target_at(address);
    const LaneSet lanes = lanes_within(*target, access, rest);
    if (target->contents != nullptr) {
      target->contents->note_size(access.bytes);
      check(Touch{access, lanes, *target, *site});
      checked |= lanes;
    }
    rest &= ~lanes;
  }
  return checked;
}

template <class Check>
LaneSet TeamChecks::for_each_touch(const WarpAccess& access, Access kind, const Check& check) {
  const auto check_seen = [&](const Touch& touch) { check(touch, true); };
  if (!hints_ || ((access.lanes & ~hints_->ordinary_lanes(access.warp)) == 0 &&
                  !access.ordering.is_atomic() && !kernel_.is_stopped()))
    return for_each_target(access, nullptr, check_seen);

  LaneSet checked = 0;
  for (LaneSet rest = access.lanes; rest != 0;) {
    const TeamHints::Manner manner = hints_->manner_of(access.warp, first_of(rest));
    WarpAccess meant = access;
    meant.lanes = hints_->lanes_like_first(access.warp, rest);
    rest &= ~meant.lanes;

    std::array<Address, 64> narrowed;
    const Site* site = nullptr;
    if (manner.atomic != 0) {
      apply(hints::Atomic::decode(manner.atomic), manner.scope, meant, narrowed);
      site = &kernel_.launch()->sites->intern(*team_, meant, meant.bytes, true);
    } else if (kind != Access::kUpdate) {
      // Every atomic load and store is announced, so this one is only volatile.
      meant.ordering = {};
    } else if (manner.scope == Scope::kTeam) {
      meant.ordering.scope = Scope::kTeam;
    }
    checked |= for_each_target(meant, site, [&](const Touch& touch) {
      if (manner.fresh_bytes != 0)
        renew(touch, manner.fresh_bytes);
      else
        // Hints are no longer followed once the kernel has been stopped.
        check(touch, !manner.is_unseen && !kernel_.is_stopped());
    });
  }
  return checked;
}

void TeamChecks::renew(const Touch& touch, uint64_t bytes) {
  touch.for_each_lane([&](unsigned lane) {
    const uint64_t begin = touch.offset(lane);
    const uint64_t end = std::min(begin + bytes, touch.target.contents->bytes);
    touch.target.contents->renew(begin, end);
    shadow_of(touch).clear(begin, end - begin);
  });
  hints_->use_up(touch.access.warp, touch.lanes);
}

void TeamChecks::note_shape(const Touch& touch) const {
  const Site& site = touch.site;
  if (hints_ && hints_->holds_a_lock(touch.access.warp, first_of(touch.lanes)))
    set_once(site.is_under_lock);
  if (first_of(touch.lanes) != last_of(touch.lanes) &&
      !site.has_several_addresses.load(std::memory_order_relaxed))
    set_once(touch.access.is_one_address(touch.lanes) ? site.is_contended
                                                      : site.has_several_addresses);
}

void TeamChecks::check_order(const Touch& touch, Access kind, LaneSet writing_lanes) {
  const WarpAccess& access = touch.access;
  const LaneAccess lanes{.warp = access.warp,
                         .lanes = touch.lanes,
                         .places = access,
                         .base = touch.target.contents->base,
                         .bytes = access.bytes,
                         .site = touch.site.id,
                         .is_in_shared_memory = access.space == MemorySpace::kShared};
  note_shape(touch);
  if (spin_locks_)
    spin_locks_->access(touch, writing_lanes);
  races_.begin(touch, *team_);
  if (access.ordering.is_atomic())
    check_atomic(order_, shadow_of(touch), lanes,
                 {access.ordering, kind != Access::kWrite, writing_lanes}, races_);
  else if (touch.site.seeds_swap.load(std::memory_order_relaxed))
    check_atomic(order_, shadow_of(touch), lanes, {{MemoryOrder::kRelaxed}}, races_);
  else
    check_plain(order_, shadow_of(touch), lanes, kind == Access::kRead ? Use::kRead : Use::kWrite,
                races_);
  races_.end();
}

void TeamChecks::begin_atomic(const WarpAccess& access, Access kind) {
  if (access.space == MemorySpace::kGlobal)
    atomics_.lock();
  if (kind == Access::kUpdate)
    for_each_touch(access, kind, [&](const Touch& touch, bool is_seen) {
      stale_.read(touch, order_.self());
      note_results(touch, is_seen);
    });
}

[[gnu::flatten]] bool TeamChecks::load(const WarpAccess& access) {
  if (kernel_.is_source_of_unset(access.address(first_of(access.lanes)))) [[unlikely]] {
    unset_.begin_local_variable(access, site_of(access));
    return true;
  }
  if (hidden_ && access.ordering.is_atomic())
    hidden_->atomic_read(access, false);
  bool traces = false;
  for_each_touch(access, Access::kRead, [&](const Touch& touch, bool is_seen) {
    Contents& contents = *touch.target.contents;
    stale_.read(touch, order_.self());
    if (contents.has_results.load(std::memory_order_relaxed)) {
      Target::note(touch.target.was_read);
      touch.for_each_range([&](uint64_t begin, uint64_t end) { contents.read(begin, end); });
    }
    if (is_seen) {
      check_order(touch, Access::kRead, 0);
      last_loads_[access.warp] = {&touch.site, first_of(touch.lanes),
                                  access.address(first_of(touch.lanes))};
    }
    if (nan_) [[unlikely]]
      nan_->load(touch);
    if (!is_all_set(touch))
      traces |= unset_.load(touch, *team_, is_seen);
  });
  if (atomics_)
    atomics_.unlock();
  return traces;
}

void TeamChecks::update(const WarpAccess& access, UpdateOutcome outcome) {
  const LastLoad& load = last_loads_[access.warp];
  if (outcome.kind == UpdateKind::kCompareAndSwap && load.site != nullptr &&
      load.site->bytes == access.bytes && (access.lanes & only(load.lane)) != 0 &&
      access.address(load.lane) == load.address)
    set_once(load.site->seeds_swap);
  if (hidden_ && outcome.returns_old_value)
    hidden_->atomic_read(access, true);
  for_each_touch(access, Access::kUpdate, [&](const Touch& touch, bool is_seen) {
    if (is_seen)
      check_order(touch, Access::kUpdate, outcome.writing_lanes);
    if (doubts_ && !touch.target.mapping && access.space == MemorySpace::kGlobal &&
        outcome.kind != UpdateKind::kArithmetic)
      doubts_->swap(touch.site);
    if (doubts_ && touch.target.mapping)
      doubts_->atomic_update(touch.site, [&] {
        return touch.subject_at(touch.offset(first_of(touch.lanes)), *team_);
      });
    if (spin_locks_ && outcome.kind == UpdateKind::kCompareAndSwap)
      spin_locks_->take(touch, touch.lanes & outcome.writing_lanes);
    else if (spin_locks_ && outcome.kind == UpdateKind::kArithmetic)
      spin_locks_->take_ticket(touch.access);
    if (touch.target.contents->may_be_unset.load(std::memory_order_relaxed))
      unset_.update_atomically(touch, *team_, outcome.kind);
  });
  // An update that the compiler does not announce, as of a float, may still have had a scope.
  for_each_in(hints_ ? outcome.writing_lanes & ~hints_->ordinary_lanes(access.warp) : 0,
              [&](unsigned lane) {
                if (hints_->manner_of(access.warp, lane).atomic == 0)
                  hints_->use_up(access.warp, only(lane));
              });
  if (hidden_ && outcome.writing_lanes != 0)
    hidden_->atomic_write(access);
  if (atomics_)
    atomics_.unlock();
}

bool TeamChecks::store(const WarpAccess& access) {
  if (nan_) [[unlikely]]
    nan_->store(access);
  if (access.space == MemorySpace::kPrivate) {
    unset_.store_privately(access);
    return false;
  }
  if (hints_ && access.space == MemorySpace::kGlobal &&
      access.address(first_of(access.lanes)) - *kernel_.hints() <
          hints::kHints * sizeof(hints::Value)) {
    take_hint(access);
    return true;
  }
  if (spin_locks_ && !access.ordering.is_atomic() && spin_locks_->is_unlocking(access)) {
    WarpAccess atomic = access;
    atomic.ordering = {MemoryOrder::kRelaxed};
    return store(atomic);
  }
  const LaneSet stored =
      for_each_touch(access, Access::kWrite, [&](const Touch& touch, bool is_seen) {
        const bool is_atomic = touch.access.ordering.is_atomic();
        if (is_atomic && access.space == MemorySpace::kGlobal)
          atomics_.lock();
        note_results(touch, is_seen);
        unset_.store(touch);
        if (is_seen) {
          check_order(touch, Access::kWrite, touch.lanes);
        } else {
          races_.begin(touch, *team_);
          races_.store(touch.lanes);
        }
        if (hidden_ && is_atomic)
          hidden_->atomic_write(touch.access);
        if (atomics_)
          atomics_.unlock();
      });
  return stored == access.lanes;
}

void TeamChecks::take_hint(const WarpAccess& access) {
  for (LaneSet rest = access.lanes; rest != 0;) {
    const Address element = access.address(first_of(rest));
    WarpStep step{access.code, rest, access.warp};
    for_each_in(access.is_one_address(rest) ? 0 : rest, [&](unsigned lane) {
      if (access.address(lane) != element)
        step.lanes &= ~only(lane);
    });
    rest &= ~step.lanes;
    const auto hint = static_cast<hints::Hint>((element - *kernel_.hints()) / sizeof(hints::Value));
    if (kernel_.is_stopped())
      return;
    if (std::optional<Finding> finding = hints_->take(hint, step, access.values, *team_))
      kernel_.stop_with(std::move(*finding));
  }
}

LaneSet TeamChecks::seen_lanes(uint32_t warp, LaneSet lanes) const {
  return hints_ ? lanes & hints_->ordinary_lanes(warp) : lanes;
}

void TeamChecks::compute_with_unset(const WarpStep& step) {
  unset_.compute(step, *team_, ~seen_lanes(step.warp, step.lanes));
}

void TeamChecks::compute_floats(const WarpStep& step, const FloatValues& values) {
  nan_->compute(step, values);
}

void TeamChecks::fence(const WarpStep& step, Ordering ordering) {
  if (hidden_ && acquires(ordering.order))
    hidden_->fence(step.warp);
  if (spin_locks_)
    spin_locks_->fence(step, ordering);
  for_each_in(seen_lanes(step.warp, step.lanes),
              [&](unsigned lane) { order_.fence(order_.thread_at(step.warp, lane), ordering); });
}

void TeamChecks::sync_warp(uint32_t warp, LaneSet lanes) {
  if (seen_lanes(warp, lanes) == lanes)
    order_.sync_warp(warp, lanes);
}

void TeamChecks::barrier() {
  if (doubts_)
    doubts_->barrier(*team_);
  if (hidden_)
    hidden_->barrier();
  if (!hints_ || !hints_->is_any_in_runtime())
    order_.barrier();
}

void TeamChecks::barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting) {
  if (hidden_)
    hidden_->barrier();
  if (!hints_ || !hints_->is_any_in_runtime())
    order_.barrier(arrived, waiting);
}

bool TeamChecks::mistake(const WarpStep& step, const Mistake& mistake, Address address) {
  const Site& site = kernel_.launch()->sites->intern(*team_, step, 0, true);
  return kernel_.note_mistake(
      {order_.self(), step.warp * order_.launch().warp_size + first_of(step.lanes), &site},
      step.lanes, mistake, address);
}

}  // namespace tenure::check
