#include "check/excuses/hidden_order.h"

#include <algorithm>
#include <utility>

namespace tenure::check {
namespace {

constexpr auto kInTeam = static_cast<size_t>(Scope::kTeam);
constexpr auto kInDevice = static_cast<size_t>(Scope::kDevice);

}  // namespace

void Publications::add(uint64_t team, uint32_t warp, Epoch warp_until, Epoch team_until,
                       Moment moment) {
  const auto extend = [&](Log& log, Epoch until) {
    if (!log.empty() && log.back().second == moment)
      log.back().first = until;
    else if (log.empty() || log.back().first != until)
      log.emplace_back(until, moment);
  };
  const std::lock_guard lock(mutex_);
  OfTeam& logs = teams_[team];
  logs.of_warps.resize(std::max<size_t>(logs.of_warps.size(), warp + 1));
  extend(logs.of_warps[warp], warp_until);
  extend(logs.of_all, team_until);
}

bool Publications::has(uint64_t team, uint32_t warp, Stamp stamp, Moment heard) const {
  const auto covers = [&](const Log& log) {
    const auto first = std::ranges::upper_bound(log, stamp, {}, &Log::value_type::first);
    return first != log.end() && first->second <= heard;
  };
  const std::lock_guard lock(mutex_);
  const auto logs = teams_.find(team);
  return logs != teams_.end() &&
         (covers(logs->second.of_all) ||
          (warp < logs->second.of_warps.size() && covers(logs->second.of_warps[warp])));
}

HiddenOrder::HiddenOrder(AtomicTraffic& traffic, Publications& publications, TeamOrder& order,
                         HiddenFacts hides)
    : traffic_(traffic), publications_(publications), order_(order), hides_(hides) {}

void HiddenOrder::begin_team() { warps_.assign(order_.launch().warps(), {}); }

void HiddenOrder::barrier() {
  Warp all;
  for (const Warp& warp : warps_) {
    for (const size_t scope : {kInTeam, kInDevice})
      all.heard[scope] = std::max(all.heard[scope], warp.heard[scope]);
    all.pending = std::max(all.pending, warp.pending);
    all.trusts_team_until = std::max(all.trusts_team_until, warp.trusts_team_until);
    all.trusts_device |= warp.trusts_device;
    all.has_read_hidden_flag |= warp.has_read_hidden_flag;
  }
  std::ranges::fill(warps_, all);
}

void HiddenOrder::fence(uint32_t warp) {
  Warp& state = warps_[warp];
  state.heard.fill(state.pending);
  state.trusts_device |= state.has_read_hidden_flag;
}

uint64_t HiddenOrder::variable_at(const WarpAccess& access, unsigned lane) const {
  return access.address(lane) / 4 +
         (access.space == MemorySpace::kShared ? order_.self().key() : 0);
}

void HiddenOrder::atomic_read(const WarpAccess& access, bool is_update) {
  Warp& state = warps_[access.warp];
  for_each_in(access.lanes, [&](unsigned lane) {
    state.pending = std::max(state.pending, traffic_.last_write(variable_at(access, lane)).load());
  });
  if (state.pending == traffic_.now())
    traffic_.advance();
  // Where acquiring within a team leaves no trace, acquiring from the device shows as a fence.
  if (hides_.team_atomics)
    state.heard[kInTeam] = state.pending;
  else if (is_update || acquires(access.ordering.order))
    state.heard.fill(state.pending);
}

void HiddenOrder::atomic_write(const WarpAccess& access) {
  order_.tick();
  const Moment now = traffic_.now();
  publications_.add(order_.self().team, access.warp, order_.now(), order_.horizon().barrier, now);
  // One lane may act for its warp, so the warp can hear itself.
  warps_[access.warp].pending = now;
  for_each_in(access.lanes, [&](unsigned lane) {
    traffic_.last_write(variable_at(access, lane)).store(now, std::memory_order_relaxed);
  });
}

void HiddenOrder::read_hidden_flag(uint32_t warp) {
  order_.tick();
  warps_[warp].trusts_team_until = order_.now();
  warps_[warp].has_read_hidden_flag = true;
}

bool HiddenOrder::may_follow(uint32_t warp, const Author& author, Stamp stamp) const {
  const Warp& state = warps_[warp];
  const bool is_own = author.key() == order_.self().key();
  if (is_own ? stamp < state.trusts_team_until : state.trusts_device)
    return true;
  const Moment heard = state.heard[is_own ? kInTeam : kInDevice];
  // What other launches publish is not kept.
  if (heard == 0 || author.launch != order_.self().launch)
    return heard != 0;
  return publications_.has(author.team, thread_of(stamp) / order_.launch().warp_size, stamp, heard);
}

}  // namespace tenure::check
