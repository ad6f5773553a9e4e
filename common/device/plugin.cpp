#include "common/device/plugin.h"

#include <pthread.h>

#include <thread>

#include "common/base/text.h"
#include "common/os/exit_deadline.h"
#include "common/os/messages.h"
#include "common/profile/profile.h"
#include "common/settings/settings.h"

namespace tenure {
namespace {

constexpr std::string_view kOtherThread = "another thread was still using a device at exit";
constexpr std::string_view kUnfinishedWork = "a device was still working at exit";
constexpr std::string_view kInterrupted =
    "exit was called in the midst of a call, as by a signal handler";

/// Starting and closing happen once, so their waiters can simply poll.
void pause_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

}  // namespace

void Plugin::start(Result<std::unique_ptr<backend::Driver>> (*open_driver)(),
                   void (*arrange_close)()) {
  if (State unstarted = State::kUnstarted;
      !state_.compare_exchange_strong(unstarted, State::kStarting)) {
    while (state_ == State::kStarting && changer_ != pthread_self())
      pause_briefly();
    return;
  }
  changer_ = pthread_self();
  settings();

  Result<std::unique_ptr<backend::Driver>> driver = open_driver();
  if (!driver) {
    TENURE_TRACE(kInit, "the {} plugin has no devices: {}", description_.name,
                 driver.error().message);
    why_absent_ = new Error(driver.error());
    state_ = State::kAbsent;
    return;
  }
  arrange_close();
  if (settings().profile)
    profile::join();
  info_ = new DeviceInfo(description_.name, std::move(*driver),
                         [this](Device& device) { take_last_look(device); });
  TENURE_TRACE(kInit, "the {} plugin has {} devices", description_.name, info_->device_count());
  state_ = State::kOpen;
}

DeviceInfo* Plugin::admit_late(std::atomic<int>& count, WhenClosed when_closed) {
  State state = state_;
  // The exiting thread is waiting for this thread's outer call, which must be able to finish.
  if (own_visits() > 0 && (state == State::kExiting || state == State::kDraining))
    return info_;
  for (; must_wait(state, when_closed); state = state_) {
    --count;
    // Not briefly: there may be many of these threads, and the exit has work to do.
    while (must_wait(state_, when_closed))
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    ++count;
  }
  return is_open(state) ? info_ : nullptr;
}

bool Plugin::must_wait(State state, WhenClosed when_closed) const {
  if (changer_ == pthread_self())
    return false;
  // A late wait must not return before teardown has finished the work.
  if (state == State::kDraining || state == State::kClosing)
    return true;
  return (state == State::kExiting || state == State::kClosed) &&
         when_closed == WhenClosed::kFail && Clock::now() < held_until_.load();
}

int Plugin::own_visits(const std::atomic<int>* count) const {
  int visits = 0;
  for (const CallInProgress* call = CallInProgress::innermost; call != nullptr; call = call->outer)
    visits += static_cast<int>(call->plugin == this && (count == nullptr || call->count == count));
  return visits;
}

bool Plugin::is_interrupted() const {
  for (const CallInProgress* call = CallInProgress::innermost; call != nullptr; call = call->outer)
    if (call->plugin == this && !call->is_in_kernel)
      return true;
  return false;
}

bool Plugin::wait_for_visitors(Clock::time_point deadline) {
  for (const std::atomic<int>& count : visitors_) {
    // A host kernel may have called exit(), and then its own visit never ends.
    const int own = own_visits(&count);
    for (; count > own; pause_briefly())
      if (Clock::now() >= deadline)
        return false;
  }
  return true;
}

void Plugin::take_last_look(Device& device) {
  report_->launches += device.count_launches();
  if ((settings().print_leaks || settings().report) && not_released_ != kInterrupted)
    device.add_to(*report_, name_leftovers_);
}

void Plugin::give_up(std::string_view reason) {
  not_released_ = reason;
  const std::vector<std::string> kernels = info_->unfinished_kernels();
  print_warning(fmt::format("the {} plugin left its devices to the operating system: {}",
                            description_.name, reason));
  if (kernels.empty())
    return;
  print_warning(fmt::format("gave up on {} after {} s (TENURE_EXIT_TIMEOUT)",
                            join(kernels, " and "), settings().exit_timeout.count()));
  // Others will wait for those kernels too: libomp joins its helpers, and drivers drain.
  end_process_within(std::max(settings().exit_timeout, std::chrono::seconds(1)));
}

void Plugin::hold_other_threads() {
  if (state_ != State::kOpen)
    return;
  changer_ = pthread_self();
  state_ = State::kExiting;
  if (is_interrupted())
    not_released_ = kInterrupted;
  else if (!wait_for_visitors(Clock::now() + settings().exit_timeout))
    give_up(kOtherThread);
  held_until_ = Clock::now() + settings().exit_timeout;
}

void Plugin::come_to_rest() {
  const Clock::time_point deadline = Clock::now() + settings().exit_timeout;
  if (is_interrupted()) {
    not_released_ = kInterrupted;
  } else if (!not_released_.empty()) {
    // Exit has waited once already.
    if (wait_for_visitors(Clock::now()) && info_->pending_work().wait_until(Clock::now()))
      not_released_ = {};
  } else if (!wait_for_visitors(deadline)) {
    give_up(kOtherThread);
  } else if (!info_->pending_work().wait_until(deadline)) {
    give_up(kUnfinishedWork);
  }
}

void Plugin::close() {
  if (!is_open(state_))
    return;
  changer_ = pthread_self();
  state_ = State::kDraining;
  TENURE_TRACE(kExit, "closing the {} plugin", description_.name);
  come_to_rest();
  state_ = State::kClosing;

  Report report{.plugin = description_.name, .not_released = not_released_};
  report_ = &report;
  const std::vector<Device*> used = info_->open_devices();
  if (not_released_.empty()) {
    delete info_;
    if (ledger().driver_is_gone())
      report.not_released = "the driver had already shut down";
  } else {
    for (Device* device : used)
      take_last_look(*device);
  }
  report_ = nullptr;
  report.resources = ledger().totals();
  if (!used.empty()) {
    if (not_released_ != kInterrupted)
      events::emit(&events::Listener::plugin_closing, report);
    publish(report);
  }
  if (settings().profile)
    profile::leave();
  held_until_ = Clock::now() + settings().exit_timeout;
  state_ = State::kClosed;
}

Error Plugin::why_unavailable() const {
  const std::string_view name = description_.name;
  switch (state_) {
    case State::kAbsent: return *why_absent_;
    case State::kUnstarted:
    case State::kStarting: return {fmt::format("the {} plugin has not started yet", name)};
    case State::kInherited:
      return {
          fmt::format("{} devices cannot be used in a forked child, because the driver does not "
                      "survive fork: start workers with exec or spawn",
                      name)};
    default:
      return {
          fmt::format("the {} plugin has closed because the process is exiting: offload before "
                      "main returns, or from a static destructor",
                      name)};
  }
}

void Plugin::before_fork() {
  if (!is_open(state_) || description_.has_vendor_library)
    return;
  info_->lock();
  is_locked_for_fork_ = true;
}

void Plugin::after_fork_in_parent() {
  if (std::exchange(is_locked_for_fork_, false))
    info_->unlock();
}

void Plugin::after_fork_in_child() {
  const bool is_usable = is_locked_for_fork_;
  after_fork_in_parent();
  if (!is_usable && state_ != State::kUnstarted && state_ != State::kAbsent)
    state_ = description_.has_vendor_library ? State::kInherited : State::kClosed;
  // The other threads' calls did not come along, and neither did their exit.
  held_until_ = Clock::time_point::min();
  for (std::atomic<int>& count : visitors_)
    count = own_visits(&count);
}

}  // namespace tenure
