#include "common/device/event_pool.h"

#include <algorithm>

namespace tenure {

Result<Event*> EventPool::create() {
  auto native = TENURE_TRY(in_context(context_.create_event(), "creating an event on {}", label_));
  std::list<Event> made;
  Event& event = made.emplace_back(on_device(std::move(native), label_));
  event.position_ = made.begin();
  const std::lock_guard guard(lock_);
  events_.splice(events_.end(), made);
  return &event;
}

void EventPool::destroy(Event& event) {
  std::list<Event> surplus;  // destroyed after the guard
  const std::lock_guard guard(lock_);
  surplus.splice(surplus.end(), events_, event.position_);
}

Status EventPool::reserve(size_t count) {
  for (size_t made = 0; made < count; ++made)
    release(*TENURE_TRY(create()));
  return {};
}

size_t EventPool::count_held_by_program() {
  const auto is_unmarked = [](const Event& event) { return event.marked_on_ == nullptr; };
  const std::lock_guard guard(lock_);
  size_t count = std::ranges::count_if(events_, is_unmarked);
  for (const Event* idle = idle_; idle != nullptr; idle = idle->next_idle_)
    count -= static_cast<size_t>(is_unmarked(*idle));
  return count;
}

}  // namespace tenure
