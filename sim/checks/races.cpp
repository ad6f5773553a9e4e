#include "sim/checks/races.h"

#include <chrono>
#include <cstring>
#include <thread>

#include "sim/checks/stamp_runs.h"

namespace tenure::sim::checks {
namespace {

/// A loop around compare-and-swap starts with a plain load, and is how compilers update a part of a
/// word too.
bool is_part_of_swap_loop(const Site& swap, const Site& other) {
  return swap.is_compare_and_swap && (other.use == Use::kRead || other.bytes < 4);
}

bool is_meant_as_atomic(const Launch& launch, const Site& site) {
  return is_atomic(site.use) || (launch.hides_ordering && launch.sites->locate(site).is_atomic);
}

bool may_meet(const Launch& a_launch, const Site& a, const Launch& b_launch, const Site& b) {
  if (is_part_of_swap_loop(a, b) || is_part_of_swap_loop(b, a))
    return true;
  // With no source to ask, an atomic load is a sign that the store is atomic too.
  const auto is_flag = [](const Site& load, const Launch& launch, const Site& store) {
    return load.use == Use::kAtomicRead && launch.hides_ordering &&
           !launch.sites->locate(store).text;
  };
  return (is_meant_as_atomic(a_launch, a) && is_meant_as_atomic(b_launch, b)) ||
         is_flag(a, b_launch, b) || is_flag(b, a_launch, a);
}

/// It reads memory that other workers may be writing.
[[gnu::no_sanitize("thread")]] bool holds_value(const Cell& cell, const Shadow& shadow,
                                                const std::byte* value) {
  const volatile std::byte* const memory = shadow.data + cell.offset;
  for (uint32_t i = 0; i < cell.bytes; ++i)
    if (memory[i] != value[i])
      return false;
  return true;
}

}  // namespace

uint64_t RaceCheck::check(const Touch& touch, const Team& team) {
  const WarpAccess& access = touch.access;
  const Use use = touch.site.use;
  Shadow& shadow = *touch.target.shadow;
  const Launch& launch = order_.launch();
  const Stamp first = with_lane(order_.now() | touch.site.id | (is_atomic(use) ? kAtomic : 0),
                                access.warp * launch.warp_size);
  if (is_write(use))
    raise_to(shadow.last_written, launch.begin);
  if (use != Use::kWrite)
    raise_to(shadow.last_read, launch.begin);
  const bool is_one_thread = launch.warps_are_threads;
  if (use == Use::kRead && access.addresses == nullptr && !is_one_thread)
    recent_reads_[read_count_++ % recent_reads_.size()] = {
        &shadow, first, touch.lanes, access.origin - shadow.base, access.stride};

  const Stamped stamped = is_atomic(use) || is_one_thread || touch.site.locks != 0
                              ? Stamped{}
                              : stamp_quickly(touch, first, order_);
  const uint64_t lanes =
      is_one_thread && touch.is_uniform() ? touch.lanes & -touch.lanes : touch.lanes;
  for (uint64_t doubted = lanes & ~stamped.lanes; doubted != 0; doubted &= doubted - 1) {
    const unsigned lane = std::countr_zero(doubted);
    shadow.for_cells_of(touch.offset(lane), access.bytes, [&](const Cell& cell) {
      const Visit visit{touch, team, cell, lane, is_one_thread ? first : with_lane(first, lane)};
      if (use == Use::kWrite)
        check_write(visit);
      else
        check_other(visit);
    });
  }
  return stamped.widely_read;
}

void RaceCheck::check_write(const Visit& visit) {
  const Stamp write = peek(visit.cell.write);
  const Stamp read = peek(visit.cell.read);
  const Disorder disorder = order_.judge(write, visit.mine, visit.space());
  const bool is_same_value = (disorder != Disorder::kNone ||
                              ((write & kSameValue) != 0 && write >= order_.launch().settled)) &&
                             stores_same_value(visit, write, disorder);
  const bool races_with_write =
      disorder != Disorder::kNone && record(visit, write, disorder, is_same_value);
  if (!races_with_write)
    check_against_reads(visit, read, is_same_value);
  const Stamp passed_on = visit.touch.site.locks != 0 ? check_locked_write(visit, write) : 0;
  poke(visit.cell.write, visit.mine | passed_on | (is_same_value ? kSameValue : 0));
  if (read != 0 && !is_same_value)
    poke(visit.cell.read, 0);
}

/// Threads may always happen to meet under the same one of two locks. So once they have met, a
/// thread must agree with its own last write too.
Stamp RaceCheck::check_locked_write(const Visit& visit, Stamp write) {
  const LockSet locks = visit.touch.site.locks;
  const std::optional<Author> author =
      write >= order_.launch().begin ? order_.author_of(write) : std::nullopt;
  const bool is_own = order_.is_own(write);
  if (!author || author->launch != order_.self().launch ||
      (is_own ? !order_.is_since_barrier(write) : visit.space() == MemorySpace::kShared))
    return 0;
  if (!is_own || thread_of(write) != thread_of(visit.mine))
    return (author->site(write).locks & locks) != 0 ? kPassedOn : 0;
  if ((write & kPassedOn) != 0 && order_.are_under_other_locks(write, locks))
    record(visit, write, Disorder::kOtherLock, false, false);
  return write & kPassedOn;
}

void RaceCheck::check_other(const Visit& visit) {
  const Use use = visit.touch.site.use;
  const Stamp write = peek(visit.cell.write);
  if (const Disorder disorder = order_.judge(write, visit.mine, visit.space());
      disorder != Disorder::kNone)
    record(visit, write, disorder, !is_write(use) && (write & kSameValue) != 0);
  if (use == Use::kAtomicWrite && write == 0)
    poke(visit.cell.write, kLongAgo);

  const Stamp read = peek(visit.cell.read);
  const Disorder disorder = order_.judge(read, visit.mine, visit.space());
  const bool is_own = order_.is_own(read);
  if (disorder == Disorder::kNone && (!is_own || read < order_.horizon(visit.space()).settled))
    return poke(visit.cell.read, visit.mine);

  const bool is_same_site =
      site_of(read) == site_of(visit.mine) && disorder < Disorder::kOtherKernel;
  const Use their_use = is_same_site            ? use
                        : (read & kAtomic) == 0 ? Use::kRead
                                                : order_.author_of(read)->site(read).use;
  if (their_use == use) {
    const Stamp many = disorder != Disorder::kNone     ? kManyThreads
                       : order_.is_since_barrier(read) ? read & kManyThreads
                                                       : 0;
    return poke(visit.cell.read,
                is_own ? visit.mine | many | (read & kManyTeams) : read | kManyTeams);
  }
  // Atomic reads get on with both of the other kinds.
  if (use != Use::kAtomicRead && their_use != Use::kAtomicRead)
    check_against_reads(visit, read, false);
  if (disorder == Disorder::kNone || use == Use::kAtomicWrite)
    poke(visit.cell.read, visit.mine);
}

bool RaceCheck::check_against_reads(const Visit& visit, Stamp read, bool is_same_value) {
  if (const Disorder disorder = order_.judge(read, visit.mine, visit.space());
      disorder != Disorder::kNone)
    return record(visit, read, disorder, is_same_value);
  const bool has_others =
      (read & kManyTeams) != 0 || ((read & kManyThreads) != 0 && order_.is_since_barrier(read));
  if (!has_others || !order_.is_own(read) ||
      order_.may_follow_others(read, visit.touch.access.warp))
    return false;
  if (const Stamp other = (read & kAtomic) == 0 ? find_other_reader(visit) : 0; other != 0)
    return record(visit, other, Disorder::kSameTeam, is_same_value);
  return record(visit, read, (read & kManyTeams) != 0 ? Disorder::kOtherTeam : Disorder::kSameTeam,
                is_same_value, false);
}

Stamp RaceCheck::find_other_reader(const Visit& visit) const {
  for (const RecentRead& read : recent_reads_) {
    if (read.shadow != visit.touch.target.shadow || !order_.is_own(read.first) ||
        !order_.is_since_barrier(read.first))
      continue;
    const uint64_t distance = visit.cell.offset - read.origin;
    uint64_t lanes = distance == 0 ? read.lanes : 0;
    if (read.stride != 0)
      lanes = distance % read.stride == 0 && distance / read.stride < 64
                  ? read.lanes & uint64_t{1} << distance / read.stride
                  : 0;
    for (; lanes != 0; lanes &= lanes - 1)
      if (const Stamp other = with_lane(read.first, std::countr_zero(lanes));
          thread_of(other) != thread_of(visit.mine))
        return other;
  }
  return 0;
}

bool RaceCheck::stores_same_value(const Visit& visit, Stamp write, Disorder disorder) const {
  using namespace std::chrono_literals;
  const Touch& touch = visit.touch;
  const auto value_of = [&](unsigned lane) {
    return touch.access.values + size_t{lane} * touch.access.bytes +
           (visit.cell.offset - touch.offset(lane));
  };
  // The lanes of this instruction have not stored yet.
  for (uint64_t before = touch.lanes & ((uint64_t{1} << visit.lane) - 1); before != 0;) {
    const unsigned lane = std::bit_width(before) - 1;
    if (touch.offset(lane) == touch.offset(visit.lane))
      return std::memcmp(value_of(lane), value_of(visit.lane), visit.cell.bytes) == 0;
    before ^= uint64_t{1} << lane;
  }
  // Nor, perhaps, has another worker, which stamps first.
  const bool may_be_pending = disorder != Disorder::kNone && !order_.is_own(write);
  for (auto waited = 0us; !holds_value(visit.cell, *touch.target.shadow, value_of(visit.lane));
       waited += 100us) {
    if (!may_be_pending || touch.site.stores_other_values)
      return false;
    touch.site.stores_other_values = waited > 20ms;
    std::this_thread::sleep_for(100us);
  }
  return true;
}

bool RaceCheck::record(const Visit& visit, Stamp earlier, Disorder disorder, bool is_same_value,
                       bool is_thread_known) {
  const Touch& touch = visit.touch;
  const Author author = *order_.author_of(earlier);
  const Site& their_site = author.site(earlier);
  if (may_meet(order_.launch(), touch.site, *author.launch, their_site)) {
    if (touch.site.use == Use::kRead && is_meant_as_atomic(order_.launch(), touch.site))
      order_.note_atomic_read(touch.access.warp, true);
    return false;
  }
  const void* const variable = touch.target.mapping
                                   ? static_cast<const void*>(touch.target.mapping.get())
                                   : touch.target.shadow;
  const Key key{&touch.site, &their_site, variable, disorder, is_same_value};
  auto race = races_.find(key);
  if (race == races_.end())
    race = races_
               .emplace(key, Race{.subject = {touch, touch.offset(visit.lane), visit.team},
                                  .later = {order_.self(), visit.mine},
                                  .earlier = {author, earlier, is_thread_known},
                                  .disorder = disorder,
                                  .is_in_shared_memory = visit.space() == MemorySpace::kShared,
                                  .is_same_value = is_same_value,
                                  .is_contended = touch.offset(touch.first_lane()) ==
                                                  touch.offset(touch.last_lane())})
               .first;
  race->second.is_scramble |= race->second.is_contended && !is_same_value &&
                              touch.site.use == Use::kWrite && visit.lane != touch.first_lane() &&
                              ((earlier ^ visit.mine) & ~(kThreadMask | kSameValue)) == 0;
  race->second.count += visit.cell.offset == touch.offset(visit.lane);
  return true;
}

std::vector<Race> RaceCheck::take_races() {
  std::vector<Race> races;
  // A site is known to be a compare-and-swap only after its first use.
  for (auto& [key, race] : races_)
    if (!is_part_of_swap_loop(*key.later, *key.earlier) &&
        !is_part_of_swap_loop(*key.earlier, *key.later))
      races.push_back(std::move(race));
  races_.clear();
  return races;
}

}  // namespace tenure::sim::checks
