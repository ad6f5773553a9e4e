#include "sim/hsa/copy_engine.h"

#include <algorithm>
#include <cstring>

#include "sim/hsa/runtime.h"

namespace tenure::sim::hsa {
namespace {

constexpr std::string_view kCall = "hsa_amd_memory_async_copy";

bool is_met(const SignalPtr& dependency) { return dependency->load() == 0; }

/// The memory was there when the copy was queued, but may have been freed since.
bool still_exists(Runtime& runtime, const CopyEnd& end, uint64_t bytes, Access access) {
  if (!end.allocation || end.allocation->holds(end.address, bytes))
    return true;
  runtime.driver.report_mistake(runtime.driver.memory().explain_copy(end.address, bytes, access),
                                "a copy that was still queued");
  return false;
}

void perform(Runtime& runtime, const Copy& copy) {
  runtime.driver.delay_completion();
  const uint64_t start = timestamp();
  if (still_exists(runtime, copy.from, copy.bytes, Access::kRead) &&
      still_exists(runtime, copy.to, copy.bytes, Access::kWrite))
    std::memmove(copy.to.data(), copy.from.data(), copy.bytes);
  runtime.complete(*copy.completion, copy.is_profiled ? std::optional(start) : std::nullopt, kCall);
}

std::vector<Signal*> perform_those_ready(Runtime& runtime, std::vector<Copy>& copies) {
  // Like an engine's ring of commands, it polls the dependencies in order.
  const auto waiting = std::ranges::find_if(copies, [](Copy& copy) {
    auto& dependencies = copy.dependencies;
    dependencies.erase(dependencies.begin(), std::ranges::find_if_not(dependencies, is_met));
    return !dependencies.empty();
  });
  std::for_each(std::make_reverse_iterator(waiting), copies.rend(),
                [&](const Copy& copy) { perform(runtime, copy); });
  copies.erase(copies.begin(), waiting);
  if (copies.empty())
    return {};
  return {copies.front().dependencies.front().get()};
}

}  // namespace

CopyEngine::CopyEngine(Runtime& runtime)
    : ServiceThread(
          [&runtime](std::vector<Copy>& copies) { return perform_those_ready(runtime, copies); },
          [](const std::vector<Copy>& copies) {
            return !copies.empty() && is_met(copies.front().dependencies.front());
          }) {}

}  // namespace tenure::sim::hsa
