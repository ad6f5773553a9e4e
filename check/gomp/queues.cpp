#include "check/gomp/queues.h"

#include "check/gomp/libgomp.h"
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
  // This tells the checker to judge copies by their promises.
  make_promise = [](bool) { return get().submit(kNoQueue); };
  const std::lock_guard lock(mutex_);
  WorkSet& past = pasts_[queue];
  past.join(pasts_[kNoQueue]);
  auto promise =
      std::make_shared<const Promise>(Promise{chains_.add_after(past), past, queue != kNoQueue});
  past.add(promise->construct);
  tasks::note_host_past(pasts_[kNoQueue]);
  return promise;
}

}  // namespace tenure::check::gomp
