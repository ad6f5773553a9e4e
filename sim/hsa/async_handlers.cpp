#include "sim/hsa/async_handlers.h"

#include <algorithm>

#include "sim/driver_support/ordering.h"

namespace tenure::sim::hsa {
namespace {

std::vector<Signal*> call_those_due(const Driver& driver, std::vector<AsyncHandler>& handlers) {
  std::erase_if(handlers, [&](const AsyncHandler& handler) {
    const hsa_signal_value_t value = handler.signal->load();
    if (!satisfies(value, handler.condition, handler.operand))
      return handler.signal->is_destroyed.load();
    host_saw(driver, handler.signal->past());
    const bool wants_more = handler.function(value, handler.data);
    return !wants_more;
  });
  std::vector<Signal*> awaited(handlers.size());
  std::ranges::transform(handlers, awaited.begin(),
                         [](const AsyncHandler& handler) { return handler.signal.get(); });
  return awaited;
}

bool any_is_due(const std::vector<AsyncHandler>& handlers) {
  return std::ranges::any_of(handlers, [](const AsyncHandler& handler) {
    return satisfies(handler.signal->load(), handler.condition, handler.operand);
  });
}

}  // namespace

AsyncHandlers::AsyncHandlers(const Driver& driver)
    : ServiceThread("signal handlers", std::bind_front(call_those_due, std::cref(driver)),
                    any_is_due) {}

}  // namespace tenure::sim::hsa
