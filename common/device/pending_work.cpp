#include "common/device/pending_work.h"

#include <algorithm>

#include "common/base/kernel_names.h"
#include "common/os/messages.h"

namespace tenure {

void PendingWork::note_busy(Lane& lane) {
  busy_.push_back(&lane);
  busy_count_.store(busy_.size(), std::memory_order_release);
  lane.is_busy_ = true;
  lane.oldest_ = lane.newest_;
}

PendingWork::Time PendingWork::newest_of(const Lane& lane) {
  const std::lock_guard guard(lock_);
  return lane.newest_;
}

Status PendingWork::wait(Lane& lane) {
  const Time through = newest_of(lane);
  Status status = lane.stream_.synchronize();
  finish(lane, through);
  return status;
}

Result<bool> PendingWork::poll(Lane& lane) {
  const Time through = newest_of(lane);
  Result<bool> is_done = lane.stream_.is_done();
  if (is_done.value_or(true))
    finish(lane, through);
  return is_done;
}

void PendingWork::finish(Lane& lane, Time through) {
  std::vector<Lane::Held> freed;  // destroyed after the guard
  const std::lock_guard guard(lock_);
  if (!lane.is_busy_ || through < lane.oldest_)
    return;
  lane.oldest_ = through + 1;
  if (through == lane.newest_) {
    lane.is_busy_ = false;
    lane.kernel.store(nullptr, std::memory_order_relaxed);
    std::erase(busy_, &lane);
    busy_count_.store(busy_.size(), std::memory_order_release);
  }

  freed.swap(lane.held_);
  for (Lane::Held& held : freed) {
    if (Lane* user = find_user(held.made, held.released))
      user->held_.push_back(std::move(held));
    else
      --held_count_;
  }
}

PendingWork::Lane* PendingWork::find_user(Time made, Time released) const {
  const auto user = std::ranges::find_if(
      busy_, [&](const Lane* lane) { return lane->newest_ > made && lane->oldest_ <= released; });
  return user != busy_.end() ? *user : nullptr;
}

bool PendingWork::has_finished(const Lane& lane, Time time) {
  const std::lock_guard guard(lock_);
  return !lane.is_busy_ || lane.oldest_ > time;
}

bool PendingWork::has_user(Time made) {
  const std::lock_guard guard(lock_);
  return find_user(made, now()) != nullptr;
}

void PendingWork::release_after_users(Time made, std::unique_ptr<backend::Object> object) {
  const std::lock_guard guard(lock_);
  if (Lane* user = find_user(made, now())) {
    user->held_.push_back({made, now(), std::move(object)});
    ++held_count_;
  }
}

template <class Predicate>
bool PendingWork::wait_for_each(Predicate is_wanted) {
  std::vector<Lane*> lanes;
  {
    const std::lock_guard guard(lock_);
    std::ranges::copy_if(busy_, std::back_inserter(lanes), is_wanted);
  }
  for (Lane* lane : lanes)
    if (const Status waited = wait(*lane); !waited)
      report_failure(fail(waited.error(), "waiting for queued work on {}", lane->device_));
  return !lanes.empty();
}

void PendingWork::wait_for_users(Time made) {
  wait_for_each([made](const Lane* lane) { return lane->newest_ > made; });
}

bool PendingWork::wait_until(std::chrono::steady_clock::time_point deadline) {
  for (Backoff backoff; !is_idle(); backoff.pause()) {
    std::unique_lock guard(lock_);
    Lane& lane = *busy_.front();
    guard.unlock();
    const Result<bool> is_done = poll(lane);
    if (!is_done)
      report_failure(fail(is_done.error(), "waiting for queued work on {}", lane.device_));
    else if (!*is_done && std::chrono::steady_clock::now() >= deadline)
      return false;
  }
  return true;
}

std::vector<std::string> PendingWork::unfinished_kernels() {
  std::vector<std::string> kernels;
  const std::lock_guard guard(lock_);
  for (const Lane* lane : busy_)
    if (const backend::Kernel* kernel = lane->kernel)
      kernels.push_back(
          fmt::format("{} on {}", describe_kernel(kernel->properties().name), lane->device_));
  return kernels;
}

void PendingWork::wait_for_held() {
  // An object moves on to its next user as each one finishes.
  const Time start = now();
  const auto holds_older = [start](const Lane* lane) {
    return std::ranges::any_of(lane->held_,
                               [&](const Lane::Held& held) { return held.released <= start; });
  };
  while (wait_for_each(holds_older)) {
  }
}

}  // namespace tenure
