#include "check/gomp/queues.h"

#include "check/tasks/task_tool.h"
#include "common/base/immortal.h"

namespace tenure::check::gomp {

Queues& Queues::get() { return immortal<Queues>(); }

void Queues::wait(int queue, std::span<const int> awaited) {
  const std::lock_guard lock(mutex_);
  WorkSet& past = pasts_[queue];
  for (const int number : awaited)
    for (const auto& [other, others_past] : pasts_)
      if (other == number || number == kAllOrDefaultQueue)
        past.join(others_past);
  tasks::note_host_past(pasts_[kNoQueue]);
}

std::shared_ptr<const Promise> Queues::submit(int queue) {
  const std::lock_guard lock(mutex_);
  return follow(pasts_[queue], queue != kNoQueue);
}

std::shared_ptr<const Promise> Queues::submit(std::span<const Dependence> dependences,
                                              bool is_deferred) {
  const std::lock_guard lock(mutex_);
  WorkSet own;
  WorkSet& past = is_deferred ? own : pasts_[kNoQueue];
  for (const auto [address, writes] : dependences) {
    past.join(users_[address].writer);
    if (writes)
      past.join(users_[address].readers);
  }
  std::shared_ptr<const Promise> promise = follow(past, is_deferred);
  for (const auto [address, writes] : dependences)
    (writes ? users_[address].writer : users_[address].readers).join(past);
  return promise;
}

void Queues::wait_for(const Promise& promise) {
  const std::lock_guard lock(mutex_);
  WorkSet& past = pasts_[kNoQueue];
  past.join(promise.after);
  past.add(promise.construct);
  tasks::note_host_past(past);
}

std::shared_ptr<const Promise> Queues::follow(WorkSet& past, bool is_deferred) {
  // This tells the checker to judge copies by their promises.
  make_promise = [](bool) { return get().submit(kNoQueue); };
  past.join(pasts_[kNoQueue]);
  auto promise =
      std::make_shared<const Promise>(Promise{chains_.add_after(past), past, is_deferred});
  past.add(promise->construct);
  tasks::note_host_past(pasts_[kNoQueue]);
  return promise;
}

}  // namespace tenure::check::gomp
