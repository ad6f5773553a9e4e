#include "sim/core/driver.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/os/messages.h"

namespace tenure::sim {
namespace {

/// Each driver library has its own copy of this file.
constinit std::atomic<Driver*> attached = nullptr;

Address first_address(Vendor vendor) {
  return kHostAddressEnd + (Address{1} << 44) + static_cast<int>(vendor) * kAddressSpaceBytes;
}

/// SplitMix64's output function.
uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

}  // namespace

Driver::Driver(Vendor vendor, Settings settings)
    : vendor_(vendor),
      settings_(std::move(settings)),
      memory_(audit_, first_address(vendor), settings_.memory_bytes),
      workers_(settings_.threads) {
  memory_.set_unified(settings_.unified_memory);
}

void Driver::attach_to_process() {
  if (attached.exchange(this) != nullptr)
    return;
  pthread_atfork(nullptr, nullptr, [] { attached.load()->state_ = State::kForked; });
  std::atexit([] { attached.load()->shut_down_if(Shutdown::kAtExit); });
}

void Driver::finalise() {
  Driver* const driver = attached;
  if (driver == nullptr)
    return;
  driver->shut_down_if(Shutdown::kFinaliser);
  // A handler that a finaliser registers runs after all finalisers, so it sees the latest calls.
  on_exit([](int status, void*) { attached.load()->finish(status); }, nullptr);
}

void Driver::shut_down_if(Shutdown when) {
  State running = State::kRunning;
  if (settings_.shutdown == when)
    state_.compare_exchange_strong(running, State::kShutDown);
}

void Driver::finish(int exit_status) {
  if (state_ == State::kForked)
    return;
  const std::string costs = report_costs_ ? report_costs_() : "";
  if (settings_.report)
    report_failure(settings_.report->append(
        audit_.report(vendor_ == Vendor::kNvidia ? "cuda" : "hsa", costs)));
  // OpenMP has no way to fail a free, and few programs test what a copy returns. The C library
  // lets a handler call exit again, and goes on with the handlers that are left.
  if (found_mistake_ && exit_status == 0 && settings_.mistake_status != 0)
    std::exit(settings_.mistake_status);
}

Admission Driver::admit(const char* function) {
  const State state = state_.load(std::memory_order_relaxed);
  if (state == State::kForked)
    return Admission::kForked;
  const uint64_t number = audit_.count_call(function);
  if (state == State::kShutDown) {
    audit_.violation(fmt::format("{}: called after the driver shut down", function));
    return Admission::kShutDown;
  }
  if (number != settings_.failing_call)
    return Admission::kProceed;
  print_note(fmt::format("software GPU: failing call {}, {}, as asked", number, function));
  return Admission::kFail;
}

void Driver::delay_completion() {
  constexpr uint64_t kMostMicroseconds = 500;
  if (!settings_.delay_seed)
    return;
  const uint64_t draw = delays_.fetch_add(1, std::memory_order_relaxed);
  usleep(scramble(scramble(*settings_.delay_seed) + draw) % kMostMicroseconds);
}

void Driver::report_mistake(const Mistake& mistake, const ThreadPlace& place) {
  found_mistake_ = true;
  print_error(format_mistake(mistake, place));
}

void Driver::report_mistake(const Mistake& mistake, std::string_view call) {
  if (observer_ && observer_->takes_mistakes())
    return observer_->mistake(mistake, call);
  found_mistake_ = true;
  print_error(format_mistake(mistake, call));
}

void Driver::mark_usable(Address base, uint64_t bytes) {
  if (state_.load(std::memory_order_relaxed) != State::kForked && !memory_.mark_usable(base, bytes))
    report_mistake(memory_.explain_free(base), "a free of pooled memory");
}

void Driver::note_data(const tenure_data_event& event) {
  if (observer_ && state_.load(std::memory_order_relaxed) != State::kForked)
    observer_->data_event(event);
}

}  // namespace tenure::sim
