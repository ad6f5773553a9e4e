#pragma once

#include <atomic>
#include <string_view>

#include "sim/core/audit.h"
#include "sim/core/diagnosis.h"
#include "sim/core/memory.h"
#include "sim/core/observer.h"
#include "sim/core/settings.h"
#include "sim/core/workers.h"

namespace tenure::sim {

/// What a call of the vendor's interface is to do, which the library turns into its own status.
enum class Admission {
  kProceed,
  kFail,      ///< TENURE_SIM_FAIL_CALL chose it. It must have no effect.
  kShutDown,  ///< The library has shut itself down. A violation has been recorded.
  kForked,    ///< This is a forked child, where our threads are gone and our locks may be held.
};

/// The vendor-neutral state of one driver library. The library keeps it in an Immortal.
/// Thread-safe.
class Driver {
 public:
  /// Each vendor has its own name in the report and its own device addresses.
  explicit Driver(Vendor vendor, Settings settings = Settings::from_environment());

  /// Ties this driver to the process's fork and exit: it shuts down as the settings say, and writes
  /// its report after every finaliser. Call it from the vendor's init function; only the first call
  /// counts.
  void attach_to_process();

  /// Every exported function begins here, with its __func__.
  Admission admit(const char* function);

  /// With TENURE_SIM_DELAY_SEED, sleeps for a random moment. Call it before each piece of queued
  /// work, on the thread that does it.
  void delay_completion();

  /// Prints a diagnosis. A run that would have exited with zero then fails.
  void report_mistake(const Mistake& mistake, const ThreadPlace& place);
  void report_mistake(const Mistake& mistake, std::string_view call);

  /// The body of tenure_mark_usable.
  void mark_usable(Address base, uint64_t bytes);

  /// The body of tenure_note_data.
  void note_data(const tenure_data_event& event);

  /// Turns the checks on, or leaves them off if it is null. Call it before any other use.
  void set_observer(std::unique_ptr<Observer> observer) { observer_ = std::move(observer); }
  /// Null unless checks are on, or costs are counted.
  Observer* observer() const { return observer_.get(); }
  /// It is called at exit, and gives the JSON of the report's `costs`.
  void set_cost_reporter(std::function<std::string()> reporter) {
    report_costs_ = std::move(reporter);
  }

  Vendor vendor() const { return vendor_; }
  const Settings& settings() const { return settings_; }
  Audit& audit() { return audit_; }
  Memory& memory() { return memory_; }
  Workers& workers() { return workers_; }

 private:
  enum class State { kRunning, kShutDown, kForked };

  [[gnu::destructor]] static void finalise();
  void shut_down_if(Shutdown when);
  void finish(int exit_status);

  const Vendor vendor_;
  const Settings settings_;
  Audit audit_;
  Memory memory_;
  Workers workers_;
  std::unique_ptr<Observer> observer_;
  std::function<std::string()> report_costs_;
  std::atomic<State> state_ = State::kRunning;
  std::atomic<uint64_t> delays_ = 0;
  std::atomic<bool> found_mistake_ = false;
};

}  // namespace tenure::sim
