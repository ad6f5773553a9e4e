#include "common/events/events.h"

#include <algorithm>
#include <mutex>

#include "common/base/spin_lock.h"

namespace tenure::events {
namespace {

/// One for each class of listener.
constinit std::array<Listener*, 8> subscribed{};

}  // namespace

constinit std::atomic<size_t> detail::listener_count = 0;
constinit std::atomic<int> wanting_times = 0;

std::span<Listener* const> detail::listeners() {
  return std::span(subscribed).first(listener_count.load(std::memory_order_acquire));
}

void subscribe(Listener& listener) {
  static constinit SpinLock lock;
  const std::lock_guard guard(lock);
  if (std::ranges::count(subscribed, &listener) != 0)
    return;
  subscribed.at(detail::listener_count) = &listener;
  ++detail::listener_count;
}

const Operation*& current_operation() {
  static constinit thread_local const Operation* operation = nullptr;
  return operation;
}

}  // namespace tenure::events
