#include "sim/core/audit.h"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "common/os/messages.h"

namespace tenure::sim {

uint64_t Audit::count_call(const char* function) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  for (auto slot = reinterpret_cast<uintptr_t>(function);; ++slot) {
    CallCount& call = calls_[slot % calls_.size()];
    const char* owner = nullptr;
    if (call.function.compare_exchange_strong(owner, function, kRelaxed) || owner == function) {
      call.count.fetch_add(1, kRelaxed);
      return total_calls_.fetch_add(1, kRelaxed) + 1;
    }
  }
}

Audit::Counter& Audit::live(std::string_view kind) {
  const std::lock_guard lock(mutex_);
  return live_[std::string(kind)];
}

void Audit::violation(std::string text) {
  constexpr size_t kMostKept = 1000;
  print_error("software GPU: violation: " + text);
  const std::lock_guard lock(mutex_);
  if (violations_.size() < kMostKept)
    violations_.push_back(std::move(text));
}

std::vector<std::string> Audit::violations() const {
  const std::lock_guard lock(mutex_);
  return violations_;
}

std::string Audit::report(std::string_view driver, std::string_view costs) const {
  using Json = nlohmann::ordered_json;
  std::map<std::string, int64_t> calls;
  for (const CallCount& call : calls_)
    if (const char* function = call.function)
      calls[function] += call.count;

  const std::lock_guard lock(mutex_);
  const std::map<std::string, int64_t> live(live_.begin(), live_.end());
  Json line = {{"driver", driver},
               {"pid", getpid()},
               {"kernels", kernels_.load()},
               {"instructions", instructions_.load()},
               {"calls", calls},
               {"live", live},
               {"violations", violations_}};
  if (const std::optional<int64_t> rank = mpi_rank())
    line["rank"] = *rank;
  if (!costs.empty())
    line["costs"] = Json::parse(costs);
  return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tenure::sim
