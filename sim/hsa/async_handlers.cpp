#include "sim/hsa/async_handlers.h"

#include <algorithm>

namespace tenure::sim::hsa {
namespace {

std::vector<Signal*> call_those_due(std::vector<AsyncHandler>& handlers) {
  std::erase_if(handlers, [](const AsyncHandler& handler) {
    const hsa_signal_value_t value = handler.signal->load();
    if (!satisfies(value, handler.condition, handler.operand))
      return handler.signal->is_destroyed.load();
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

AsyncHandlers::AsyncHandlers() : ServiceThread(call_those_due, any_is_due) {}

}  // namespace tenure::sim::hsa
