#include "common/plugin_set/other_plugins.h"

#include <atomic>

namespace tenure {
namespace {

/// A list that only grows, by one for each plugin at most. It takes no lock, so it survives fork.
struct Absence {
  std::string family;
  std::string reason;
  const Absence* next;
};
constinit std::atomic<const Absence*> absences = nullptr;

}  // namespace

void note_absent_plugin(std::string_view family, std::string reason) {
  auto* absence = new Absence{std::string(family), std::move(reason), absences};
  while (!absences.compare_exchange_weak(absence->next, absence)) {
  }
}

std::optional<std::string> why_plugin_is_absent(std::string_view family) {
  for (const Absence* absence = absences; absence != nullptr; absence = absence->next)
    if (absence->family == family)
      return absence->reason;
  return std::nullopt;
}

int claim_device_numbers(int count) {
  static constinit std::atomic<int> next = 0;
  return next.fetch_add(count);
}

}  // namespace tenure
