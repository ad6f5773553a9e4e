#include "sim/checks/work_history.h"

#include <fmt/core.h>

namespace tenure::sim::checks {

std::string Launch::name_thread(uint64_t team, uint32_t thread) const {
  const auto name = [](Dim3 extent, uint64_t index) {
    const Dim3 at = extent.at(index);
    return extent.volume() == extent.x ? std::to_string(index)
                                       : fmt::format("({}, {}, {})", at.x, at.y, at.z);
  };
  return fmt::format("team {}, thread {}", name(teams, team), name(threads, thread));
}

uint64_t WorkHistory::number_work() {
  const std::lock_guard lock(mutex_);
  return next_work_++;
}

LaunchPtr WorkHistory::begin_launch(const KernelLaunch& kernel, const Past& after,
                                    const std::function<void()>& forget_stamps) {
  const std::lock_guard lock(mutex_);
  if (running_++ == 0 && now_ > kEndOfTime / 2) {
    forget_stamps();
    now_ = kEra;
    eras_.clear();
    beginnings_.clear();
  }
  while (running_ == 1 && eras_.size() > kMostEras)
    eras_.erase(eras_.begin());
  if (beginnings_.size() > kMostEras)
    beginnings_.erase(beginnings_.begin());

  std::shared_ptr<Sites>& sites = kernels_[{kernel.identity, std::string(kernel.symbol)}];
  if (!sites)
    sites = std::make_shared<Sites>(kernel);
  const auto launch = std::make_shared<Launch>(Launch{.work = next_work_++,
                                                      .after = after,
                                                      .sites = sites,
                                                      .teams = kernel.teams,
                                                      .threads = kernel.threads,
                                                      .warp_size = kernel.warp_size,
                                                      .hides_ordering = kernel.hides_ordering,
                                                      .warps_are_threads = kernel.warps_are_threads,
                                                      .settled = find_settled(after)});
  launch->begin = beginnings_[launch->work] = take_eras(kernel.teams.volume(), {launch});
  launch->end = now_;
  return launch;
}

void WorkHistory::end_launch() {
  const std::lock_guard lock(mutex_);
  --running_;
}

bool WorkHistory::is_running() const {
  const std::lock_guard lock(mutex_);
  return running_ != 0;
}

Time WorkHistory::another_era(const Author& author) {
  const std::lock_guard lock(mutex_);
  return take_eras(1, author);
}

Time WorkHistory::take_eras(uint64_t count, const Author& first) {
  const Time begin = now_;
  now_ += static_cast<Time>(std::min<uint64_t>(count, (kEndOfTime - now_) / kEra)) * kEra;
  eras_[begin] = {now_, first};
  return begin;
}

std::optional<Author> WorkHistory::author_of(Stamp stamp) const {
  const std::lock_guard lock(mutex_);
  const auto after = eras_.upper_bound(stamp);
  if (after == eras_.begin())
    return std::nullopt;
  const auto& [begin, eras] = *std::prev(after);
  return Author{eras.first.launch, eras.first.team + (stamp - begin) / kEra};
}

Time WorkHistory::settled_by(const Past& past) const {
  const std::lock_guard lock(mutex_);
  return find_settled(past);
}

Time WorkHistory::find_settled(const Past& past) const {
  for (auto launch = beginnings_.lower_bound(past.first_missing()); launch != beginnings_.end();
       ++launch)
    if (!past.contains(launch->first))
      return launch->second;
  return now_;
}

}  // namespace tenure::sim::checks
