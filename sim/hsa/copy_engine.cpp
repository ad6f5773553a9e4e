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

}  // namespace

CopyEngine::CopyEngine(Runtime& runtime, int device)
    : runtime_(runtime),
      device_(device),
      thread_("a copy engine", std::bind_front(&CopyEngine::perform_those_ready, this),
              [](const std::vector<Copy>& copies) {
                return !copies.empty() && is_met(copies.front().dependencies.front());
              }) {}

void CopyEngine::submit(Copy copy) {
  thread_.submit(std::move(copy));
  ++unfinished_;
}

void CopyEngine::stop() {
  thread_.stop();
  unfinished_ = 0;
}

std::vector<Signal*> CopyEngine::perform_those_ready(std::vector<Copy>& copies) {
  auto copy = copies.begin();
  for (; copy != copies.end(); ++copy) {
    // It polls the dependencies one after another.
    std::vector<SignalPtr>& awaited = copy->dependencies;
    for (; !awaited.empty() && is_met(awaited.front()); awaited.erase(awaited.begin()))
      copy->past.join(awaited.front()->past());
    if (!awaited.empty())
      break;
    if (!runtime_.is_stopped(device_))
      perform(*copy);
  }
  copies.erase(copies.begin(), copy);
  if (copies.empty())
    return {};
  return {copies.front().dependencies.front().get()};
}

void CopyEngine::perform(const Copy& copy) {
  runtime_.driver.delay_completion();
  const uint64_t start = timestamp();
  Past past = copy.past;
  if (still_exists(runtime_, copy.from, copy.bytes, Access::kRead) &&
      still_exists(runtime_, copy.to, copy.bytes, Access::kWrite)) {
    note_transfer(runtime_.driver, {copy.to.address, copy.from.address, copy.bytes}, past);
    std::memmove(copy.to.data(), copy.from.data(), copy.bytes);
  }
  --unfinished_;
  runtime_.complete(*copy.completion, past, copy.is_profiled ? std::optional(start) : std::nullopt,
                    kCall);
}

}  // namespace tenure::sim::hsa
