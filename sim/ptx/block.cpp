#include "sim/ptx/block.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace tenure::sim::ptx {

Block::Block(Memory& memory, const Launch& launch, const BlockQueue& queue,
             std::unique_ptr<TeamObserver> observer)
    : memory_(memory),
      launch_(launch),
      queue_(queue),
      observer_(std::move(observer)),
      view_(memory, launch.device),
      shared_windows_(launch.program.shared_variables.size()) {
  constexpr uint64_t kWidestAccess = 16;
  const std::set<uint32_t>& stretches = launch.kernel.shared_stretches;
  // Shared memory starts with whatever was there before, so it must not look zeroed.
  shared_memory_.resize(launch.kernel.shared_bytes + launch.dynamic_shared_bytes +
                        stretches.size() * kWidestAccess);
  fill_as_unset(shared_memory_);
  std::byte* data = shared_memory_.data();
  for (const uint32_t stretch : stretches) {
    const uint64_t bytes = stretch == kDynamicSharedStretch
                               ? launch.dynamic_shared_bytes
                               : launch.program.shared_variables[stretch].bytes;
    shared_windows_[stretch] = {window_base(Space::kShared) + stretch * kSharedStride, bytes, data};
    data += align_up(bytes, kWidestAccess);
  }
  for (uint32_t first = 0; first < launch.block.volume(); first += kWarpSize)
    warps_.emplace_back(*this, first);
}

std::optional<Fault> Block::run(uint64_t index) {
  for (Barrier& barrier : barriers_)
    barrier.clear();
  live_warps_ = warps_.size();
  const Dim3 place = launch_.grid.at(index);
  for (Warp& warp : warps_)
    warp.start(place);
  if (observer_) {
    fill_as_unset(shared_memory_);
    observer_->begin_team(index, *this);
  }
  std::optional<Fault> outcome;
  try {
    give_turns();
  } catch (Fault& fault) {
    fault.block = index;
    outcome = std::move(fault);
  }
  if (observer_)
    observer_->end_team();
  return outcome;
}

uint64_t Block::instructions() const {
  uint64_t total = 0;
  for (const Warp& warp : warps_)
    total += warp.instructions();
  return total;
}

void Block::give_turns() {
  while (live_warps_ != 0 && !queue_.is_stopped()) {
    Warp::Turn best = Warp::Turn::kBlocked;
    for (Warp& warp : warps_)
      best = std::max(best, warp.run());
    if (observer_ && !observer_->may_go_on())
      return;
    if (best == Warp::Turn::kBlocked)
      report_deadlock();
    if (best == Warp::Turn::kSpun)  // On another block, or on the host.
      sched_yield();
  }
}

Window Block::own_window(Address address, uint64_t bytes, Access access) const {
  Window found;
  if (is_in_window(address, Space::kShared)) {
    if (const size_t stretch = static_cast<uint32_t>(address) / kSharedStride;
        stretch < shared_windows_.size())
      found = shared_windows_[stretch];
  } else if (access == Access::kRead) {
    found = {window_base(Space::kParam), launch_.arguments.size(),
             const_cast<std::byte*>(launch_.arguments.data())};
  }
  return found.open_to(address, bytes, access);
}

Mistake Block::explain(Space space, Address address, uint64_t bytes, Access access) const {
  const auto offset = static_cast<uint32_t>(address);
  if (is_in_window(address, Space::kParam))
    return {FindingKind::kOutOfBounds,
            describe_access(offset, bytes, access) + " in the kernel's parameters",
            fmt::format("they take {} bytes, and are read-only", launch_.arguments.size())};
  if (space == Space::kGlobal || !is_in_window(address, Space::kShared))
    return view_.explain(address, bytes, access);

  Mistake mistake = shared_memory_overrun(
      offset, bytes, access, launch_.kernel.shared_bytes + launch_.dynamic_shared_bytes);
  // The variable that it overran or, from the end of a stretch, the one that it underran.
  const uint64_t stretch = (uint64_t{offset} + kSharedStride / 8) / kSharedStride;
  if (stretch < shared_windows_.size() && shared_windows_[stretch].base != 0)
    mistake.nearby =
        fmt::format("the address is at offset {} of {}, which has {} bytes",
                    static_cast<int64_t>(address - shared_windows_[stretch].base),
                    launch_.program.shared_variables[stretch].name, shared_windows_[stretch].size);
  return mistake;
}

void Block::arrive(unsigned barrier, Arrival arrival, Warp& warp) {
  Barrier& state = barriers_[barrier];
  state.total = {arrival.expected_threads, state.total.threads + arrival.threads,
                 state.total.votes + arrival.votes};
  state.warps.push_back(&warp);
  release_if_complete(barrier);
}

void Block::on_warp_exit() {
  if (--live_warps_ != 0)
    for (unsigned barrier = 0; barrier < kBarrierCount; ++barrier)
      if (!barriers_[barrier].warps.empty())
        release_if_complete(barrier);
}

void Block::release_if_complete(unsigned barrier) {
  Barrier& state = barriers_[barrier];
  const uint32_t expected = state.total.expected_threads;
  const bool lacks_threads = expected == 0 || state.warps.size() * kWarpSize < expected;
  if (lacks_threads && state.warps.size() < live_warps_)
    return;
  // A barrier that waits only for warps that have exited is released.
  const auto still_here = static_cast<size_t>(
      std::ranges::count_if(state.warps, [](const Warp* warp) { return warp->alive() != 0; }));
  if (lacks_threads && still_here < live_warps_)
    return;
  if (observer_)
    report_barrier(barrier);
  for (Warp* warp : state.warps)
    warp->leave_barrier(barrier, {state.total.threads, state.total.votes});
  state.clear();
}

void Block::report_barrier(unsigned barrier) const {
  const std::vector<Warp*>& arrivals = barriers_[barrier].warps;
  const auto waits = [&](const Warp* warp) {
    return warp->alive() != 0 && warp->waiting_at(barrier) == warp->alive();
  };
  if (std::cmp_equal(std::ranges::count_if(arrivals, waits), live_warps_))
    return observer_->barrier();
  std::vector<check::LaneSet> arrived(warps_.size());
  std::vector<check::LaneSet> waiting(warps_.size());
  for (const Warp* const warp : arrivals) {
    arrived[warp->index()] = kAllLanes;
    waiting[warp->index()] = warp->waiting_at(barrier);
  }
  observer_->barrier(arrived, waiting);
}

void Block::report_deadlock() {
  std::map<std::string, int> waiting;
  for (const Warp& warp : warps_)
    warp.count_waiting(waiting);
  std::vector<std::string> parts;
  parts.reserve(waiting.size());
  for (const auto& [place, threads] : waiting)
    parts.push_back(fmt::format("{} at {}", threads, place));
  std::ranges::find_if(warps_, &Warp::alive)
      ->fail_stuck(stuck_barrier("threads that wait: " + join(parts, ", ")));
}

std::vector<Team::Position> Block::positions() const {
  std::vector<Position> all;
  for (const Warp& warp : warps_)
    warp.add_positions(all);
  return all;
}

Team::CallStack Block::call_stack(const WarpStep& step) const {
  return warps_[step.warp].call_stack(step);
}

std::vector<Team::Call> Block::instructions_of(const Run& run) const {
  const std::span code(static_cast<const Instruction*>(run.start), run.length);
  const auto function = std::ranges::find_if(launch_.program.functions, [&](const Function& one) {
    return std::less_equal()(one.code.data(), code.data()) &&
           std::less()(code.data(), one.code.data() + one.code.size());
  });
  std::vector<Call> all;
  for (const Instruction& instruction : code)
    all.push_back({instruction.code, function->name});
  return all;
}

Team::SharedVariable Block::shared_variable_at(uint64_t offset) const {
  for (const uint32_t stretch : launch_.kernel.shared_stretches) {
    const Window& window = shared_windows_[stretch];
    if (const uint64_t start = window.data - shared_memory_.data(); offset - start < window.size)
      return {launch_.program.shared_variables[stretch].name, start, window.size};
  }
  return {};
}

uint64_t Block::read_clock() {
  constexpr uint64_t kCyclesPerRead = 1 << 14;
  return nanoseconds_now() + (skipped_cycles_ += kCyclesPerRead);
}

}  // namespace tenure::sim::ptx
