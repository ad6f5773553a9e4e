#include "sim/hsa/runtime.h"

#include <algorithm>
#include <cstdlib>

#include "common/base/immortal.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "sim/driver_support/checks.h"
#include "sim/driver_support/devices.h"

namespace tenure::sim::hsa {
namespace {

constexpr size_t kEnginesPerAgent = 3;

}  // namespace

void abort_unhandled(std::string_view what) {
  print_error(fmt::format("software GPU: aborting, since nothing handled {}", what));
  std::abort();
}

Runtime& Runtime::get() {
  static Immortal<Runtime> runtime;
  return *runtime;
}

Runtime::Runtime() {
  install_checks(driver);
  if (std::ranges::any_of(topology.agents(), [](const Agent& agent) { return agent.target.xnack; }))
    driver.memory().set_unified(true);
  for (const Agent& agent : topology.agents())
    for (size_t i = 0; i < kEnginesPerAgent; ++i)
      copy_engines_.emplace_back(*this, agent.device);
}

void Runtime::open() {
  driver.attach_to_process();
  const std::lock_guard lock(opening_mutex_);
  if (openings_ == 0) {
    locks_in_place = env::flag("HSA_USE_SVM").value_or(true);
    version = claimed_version("TENURE_SIM_ROCM_VERSION", 5020, 6040);
  }
  ++openings_;
}

void Runtime::close() {
  const std::lock_guard lock(opening_mutex_);
  if (openings_ == 1)
    end_all_handles();
  if (openings_ != 0)
    --openings_;
}

void Runtime::end_all_handles() {
  for (const auto& [handle, queue] : queues.snapshot()) {
    violation("hsa_shut_down: queue {} has not been destroyed", queue->descriptor().id);
    queue->inactivate();
  }
  for (CopyEngine& engine : copy_engines_)
    engine.stop();
  async_handlers.stop();

  const auto all = [](const auto&) { return true; };
  queues.abandon_if(all);
  signals.abandon_if(all);
  executables.abandon_if(all);
  readers.abandon_if(all);
  code_objects.abandon_if(all);
  code.clear();
  locked.clear();
  // The host's memory is in the name of device zero, even when there is no GPU.
  for (size_t device = 0; device < topology.agents().size(); ++device)
    driver.memory().abandon(static_cast<int>(device));
  shared_pages.clear();
  profiles_copies = false;
  stopped_ = 0;

  const std::lock_guard lock(handlers_mutex_);
  event_handlers_.clear();
}

void Runtime::complete(Signal& signal, const Past& past, std::optional<uint64_t> start_time,
                       std::string_view user) {
  if (signal.is_destroyed)
    violation("{}: its completion signal was destroyed before it completed", user);
  signal.start_time = start_time.value_or(0);
  signal.end_time = start_time ? timestamp() : 0;
  signal.subtract(1, past);
}

void Runtime::add_event_handler(EventHandler handler) {
  const std::lock_guard lock(handlers_mutex_);
  event_handlers_.push_back(handler);
}

void Runtime::raise_memory_fault(const Agent& agent, Address address) {
  const bool is_first = stopped_.fetch_or(only_device(agent.device)) == 0;
  for (const auto& [handle, queue] : queues.snapshot())
    if (&queue->agent() == &agent)
      queue->halt();
  if (!is_first)
    return;
  const hsa_amd_event_t event{HSA_AMD_GPU_MEMORY_FAULT_EVENT,
                              {agent.handle, address, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT}};
  std::unique_lock lock(handlers_mutex_);
  const std::vector<EventHandler> handlers = event_handlers_;
  lock.unlock();
  bool is_handled = false;
  for (const EventHandler& handler : handlers)
    is_handled |= handler.function(&event, handler.data) == HSA_STATUS_SUCCESS;
  if (!is_handled)
    abort_unhandled("a memory fault");
}

CopyEngine& Runtime::copy_engine(const Agent& agent, Engine engine) {
  return copy_engines_[(agent.device + 1) * kEnginesPerAgent + static_cast<size_t>(engine)];
}

}  // namespace tenure::sim::hsa
