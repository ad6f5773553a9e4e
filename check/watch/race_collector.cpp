#include "check/watch/race_collector.h"

#include <algorithm>
#include <utility>

#include "check/excuses/excuses.h"
#include "check/watch/watched.h"

namespace tenure::check {
namespace {

/// Other workers and the host may be reading these bytes, so each T is stored in one step.
template <class T>
void store_units(std::byte* to, const std::byte* from, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(T)) {
    T value;
    std::memcpy(&value, from + at, sizeof value);
    __atomic_store_n(reinterpret_cast<T*>(to + at), value, __ATOMIC_RELEASE);
  }
}

void store_bytes(std::byte* to, const std::byte* from, size_t bytes) {
  static constexpr std::array kByWidth = {store_units<uint8_t>, store_units<uint16_t>,
                                          store_units<uint32_t>, store_units<uint64_t>};
  kByWidth[std::countr_zero(reinterpret_cast<uintptr_t>(to) | bytes | 8)](to, from, bytes);
}

}  // namespace

void RaceCollector::store(LaneSet lanes) {
  const WarpAccess& access = touch_->access;
  if (access.values == nullptr)
    return;
  const auto store_from = [&](unsigned lane, size_t count) {
    store_bytes(touch_->target.contents->data + touch_->offset(lane),
                access.values + size_t{lane} * access.bytes, count * access.bytes);
  };
  if (access.addresses == nullptr && access.stride == access.bytes && are_neighbours(lanes))
    store_from(first_of(lanes), std::popcount(lanes));
  else
    for_each_in(lanes, [&](unsigned lane) { store_from(lane, 1); });
}

bool RaceCollector::stores_what_is_there(const Conflict& conflict) const {
  const WarpAccess& access = touch_->access;
  // What another kernel has left there depends on how far it happens to be.
  if (conflict.use != Use::kWrite || conflict.earlier_author.launch != order_.self().launch)
    return false;
  const std::byte* const value = access.values + size_t{conflict.lane} * access.bytes +
                                 (conflict.offset - touch_->offset(conflict.lane));
  return std::memcmp(touch_->target.contents->data + conflict.offset, value, conflict.bytes) == 0;
}

void RaceCollector::conflict(const Conflict& conflict) {
  const WarpAccess& access = touch_->access;
  const Author& author = conflict.earlier_author;
  const bool is_shared = access.space == MemorySpace::kShared;
  const Key key{
      .later = &touch_->site,
      .earlier_kernel = named(*author.launch).sites.get(),
      .earlier = site_of(conflict.earlier),
      .earlier_use = conflict.earlier_use,
      .target = &touch_->target,
      .shared_variable = is_shared ? team_->shared_variable_at(conflict.offset).offset : 0,
      .distance = author.launch != order_.self().launch ? Distance::kOtherKernel
                  : author.team != order_.self().team   ? Distance::kOtherTeam
                                                        : Distance::kSameTeam,
      .stores_what_is_there = stores_what_is_there(conflict),
      .may_be_ordered =
          hidden_ != nullptr && hidden_->may_follow(access.warp, author, conflict.earlier)};
  auto found = races_.find(key);
  if (found == races_.end()) {
    Race race{.subject = touch_->subject_at(touch_->offset(conflict.lane), *team_),
              .later = {order_.self(), order_.thread_at(access.warp, conflict.lane), &touch_->site,
                        conflict.use},
              .earlier = Actor::of(author, conflict.earlier, conflict.earlier_use),
              .distance = key.distance,
              .is_in_shared_memory = is_shared,
              .is_same_value = key.stores_what_is_there,
              .may_be_ordered = key.may_be_ordered};
    found = races_.emplace(key, std::move(race)).first;
  }
  const std::pair lane(accesses_, conflict.lane);
  found->second.race.count += std::exchange(found->second.counted, lane) != lane;

  const bool may_be_atomic = is_atomic(conflict.use) || (is_shared && conflict.use == Use::kRead &&
                                                         !touch_->site.has_several_addresses);
  has_read_hidden_flag_ |= hides_.team_atomics && may_be_atomic && is_write(conflict.earlier_use);
}

void RaceCollector::end() {
  ++accesses_;
  if (std::exchange(has_read_hidden_flag_, false) && hidden_ != nullptr)
    hidden_->read_hidden_flag(touch_->access.warp);
}

void RaceCollector::limit_reached(Limit limit) {
  if (std::ranges::count(limits_, limit) != 0)
    return;
  // A conflict that is lost there would only have been excused.
  if (hidden_ != nullptr &&
      excuse_access(named(order_.launch()).sites->locate(touch_->site),
                    touch_->subject_at(touch_->offset(first_of(touch_->lanes)), *team_)))
    return;
  limits_.push_back(limit);
}

std::vector<Race> RaceCollector::take_races() {
  std::ranges::for_each(std::exchange(limits_, {}), report_limit);
  std::vector<Race> races;
  races.reserve(races_.size());
  for (auto& [key, entry] : std::exchange(races_, {}))
    races.push_back(std::move(entry.race));
  return races;
}

bool is_same_race(const Race& a, const Race& b) {
  const auto traits = [](const Race& race) {
    return std::tuple(race.later.site, race.earlier.site, race.earlier.use, race.subject.identity,
                      race.distance, race.is_same_value, race.may_be_ordered);
  };
  return traits(a) == traits(b);
}

// A race is harmless in this way only if the threads that store here always agree. Then a read sees
// the same value whichever store it meets, unless it came before the first.
void settle_same_values(std::vector<Race>& races) {
  const std::vector<Race> found = races;
  for (Race& race : races) {
    bool has_agreed = false;
    bool has_differed = false;
    for (const Race& other : found)
      if (other.has_two_writers() && other.subject.identity == race.subject.identity &&
          (other.later.site == race.writer().site || other.earlier.site == race.writer().site))
        (other.is_same_value ? has_agreed : has_differed) = true;
    race.is_same_value =
        has_agreed && !has_differed && (race.is_same_value || !is_write(race.later.use));
  }
}

}  // namespace tenure::check
