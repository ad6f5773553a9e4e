#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "common/base/per_thread.h"

namespace tenure {

/// The kinds of thing that must be given back.
enum class Resource {
  kLibrary,
  kDriver,
  kContext,
  kAllocation,
  kPin,
  kModule,
  kCodeReader,
  kStream,
  kEvent,
  kQueue,
  kSignal,
  kDescriptor,
  kMapping,
  kThread,
  kProcess,
};
inline constexpr std::string_view kResourceNames[] = {
    "library", "driver", "context", "allocation", "pin",     "module", "code_reader", "stream",
    "event",   "queue",  "signal",  "descriptor", "mapping", "thread", "process"};
inline constexpr size_t kResourceKinds = std::size(kResourceNames);
static_assert(kResourceKinds == static_cast<size_t>(Resource::kProcess) + 1);

constexpr std::string_view name_of(Resource kind) {
  return kResourceNames[static_cast<size_t>(kind)];
}

/// How many of each resource were acquired and released. Always on, and thread-safe.
class Ledger {
 public:
  struct Tally {
    uint64_t acquired = 0;
    uint64_t released = 0;
  };
  using Totals = std::array<Tally, kResourceKinds>;

  void count_acquired(Resource kind) { add(counts_.mine().acquired, kind); }
  void count_released(Resource kind) { add(counts_.mine().released, kind); }

  /// A release came after the driver had shut down.
  void note_driver_gone() { driver_is_gone_ = true; }
  bool driver_is_gone() const { return driver_is_gone_; }

  /// Indexed by Resource. Exact once no other thread is counting.
  Totals totals() const;

 private:
  using Counters = std::array<std::atomic<uint64_t>, kResourceKinds>;
  struct Counts {
    Counters acquired;
    Counters released;
  };

  static void add(Counters& counters, Resource kind) {
    counters[static_cast<size_t>(kind)].fetch_add(1, std::memory_order_relaxed);
  }

  PerThread<Counts> counts_;
  std::atomic<bool> driver_is_gone_ = false;
};

/// The ledger of this shared library: each plugin has its own.
Ledger& ledger();

}  // namespace tenure
