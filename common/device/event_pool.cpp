#include "common/device/event_pool.h"

#include <algorithm>
#include <mutex>

namespace tenure {

Result<Event*> EventPool::create_in(std::list<Event>& list) {
  std::list<Event> made;
  Event& event = made.emplace_back(on_device(TENURE_TRY(context_.create_event()), label_));
  event.position_ = made.begin();
  const std::lock_guard guard(lock_);
  list.splice(list.end(), made);
  return &event;
}

Status EventPool::reserve(size_t count) {
  for (size_t made = 0; made < count; ++made)
    TENURE_TRY(create_in(idle_));
  return {};
}

Result<Event*> EventPool::acquire() {
  if (const std::lock_guard guard(lock_); !idle_.empty()) {
    lent_.splice(lent_.end(), idle_, idle_.begin());
    return &lent_.back();
  }
  return create_in(lent_);
}

void EventPool::release(Event& event) {
  std::list<Event> surplus;  // destroyed after the guard
  const std::lock_guard guard(lock_);
  std::list<Event>& home = idle_.size() < kMostIdle ? idle_ : surplus;
  home.splice(home.begin(), lent_, event.position_);
}

size_t EventPool::count_held_by_program() {
  const std::lock_guard guard(lock_);
  return std::ranges::count_if(lent_, [](const Event& e) { return e.marked_on_ == nullptr; });
}

}  // namespace tenure
