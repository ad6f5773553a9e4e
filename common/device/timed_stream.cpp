#include "common/device/timed_stream.h"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "common/device/device.h"
#include "common/os/messages.h"

namespace tenure {
namespace {

using events::Activity;
using events::Clock;
using events::Work;

/// A stream whose operations the device times. One thread at a time adds them, and any may collect.
///
/// The two clocks are tied together afresh whenever an operation is queued on an idle stream, so
/// they cannot drift apart.
class TimedStream final : public backend::Stream {
 public:
  TimedStream(std::unique_ptr<backend::Stream> stream, Device& device)
      : stream_(std::move(stream)),
        device_(device),
        lane_(fmt::format("{}, stream {}", device.label(), next_number_++)) {}

  Status upload(DeviceAddress to, Bytes from) override {
    return timed(begin_activity(Work::kToDevice, from.size()),
                 [&] { return stream_->upload(to, from); });
  }

  Status download(std::span<std::byte> to, DeviceAddress from) override {
    return timed(begin_activity(Work::kFromDevice, to.size()),
                 [&] { return stream_->download(to, from); });
  }

  Status copy(backend::Context& destination, DeviceAddress to, DeviceAddress from,
              size_t bytes) override {
    return timed(begin_activity(Work::kBetweenDevices, bytes),
                 [&] { return stream_->copy(destination, to, from, bytes); });
  }

  Status fill(DeviceRange range, Bytes pattern) override {
    return timed(begin_activity(Work::kFill, range.size),
                 [&] { return stream_->fill(range, pattern); });
  }

  Status launch(const backend::Launch& launch) override {
    const LaunchShape& shape = launch.shape;
    Activity activity = begin_activity(Work::kKernel, 0);
    activity.symbol = launch.kernel.properties().name;
    if (device_.properties().max_threads_per_block > 1)
      activity.shape = {{shape.blocks.x, shape.blocks.y, shape.blocks.z},
                        {shape.threads.x, shape.threads.y, shape.threads.z},
                        shape.dynamic_shared_bytes};
    return timed(std::move(activity), [&] { return stream_->launch(launch); });
  }

  Status record(backend::Event& event) override { return stream_->record(event); }
  Status wait(backend::Event& event) override { return stream_->wait(event); }
  void* native_handle() override { return stream_->native_handle(); }

  Status synchronize() override {
    const uint64_t through = added_;
    Status status = stream_->synchronize();
    collect(through, status.has_value());
    return status;
  }

  Result<bool> is_done() override {
    const uint64_t through = added_;
    Result<bool> is_done = stream_->is_done();
    if (is_done.value_or(true))
      collect(through, is_done.has_value());
    return is_done;
  }

 private:
  /// A program that never waits is made to, so that the stopwatches stay few.
  static constexpr size_t kMostUnfinished = 1024;

  struct Timing {
    Activity activity;
    std::unique_ptr<backend::Stopwatch> stopwatch;
    Clock::time_point queued;
    /// Later operations are timed from this one's start.
    bool is_origin = false;
  };

  template <class Queue>
  Status timed(Activity activity, Queue queue) {
    if (events::wanting_times == 0)
      return queue();
    if (device_.properties().is_synchronous)
      return queue().map([&] { finish_on_this_thread(device_, std::move(activity)); });

    if (std::unique_lock guard(mutex_); unfinished_.size() >= kMostUnfinished) {
      guard.unlock();
      TENURE_TRY(synchronize());
    }
    Timing timing{std::move(activity), TENURE_TRY(take_stopwatch()), Clock::now()};
    TENURE_TRY(timing.stopwatch->start());
    const Status queued = queue();
    const Status stopped = timing.stopwatch->stop();
    if (!queued || !stopped)
      return queued ? stopped : queued;

    const std::lock_guard guard(mutex_);
    timing.is_origin = unfinished_.empty();
    unfinished_.push_back(std::move(timing));
    ++added_;
    return {};
  }

  Result<std::unique_ptr<backend::Stopwatch>> take_stopwatch() {
    std::unique_lock guard(mutex_);
    if (idle_.empty()) {
      guard.unlock();
      return stream_->create_stopwatch();
    }
    std::unique_ptr<backend::Stopwatch> stopwatch = std::move(idle_.back());
    idle_.pop_back();
    return stopwatch;
  }

  /// Takes the first `through` operations, which are over. Failed work has no times.
  void collect(uint64_t through, bool has_succeeded) {
    const std::lock_guard guard(mutex_);
    for (; added_ - unfinished_.size() < through; unfinished_.pop_front()) {
      Timing& timing = unfinished_.front();
      if (has_succeeded)
        report_failure(record(timing, timing.is_origin ? timing : origin_));
      if (timing.is_origin)
        std::swap(timing, origin_);
      if (timing.stopwatch)
        idle_.push_back(std::move(timing.stopwatch));
    }
  }

  Status record(Timing& timing, const Timing& origin) {
    const auto reading = TENURE_TRY(in_context(timing.stopwatch->read(*origin.stopwatch),
                                               "timing an operation on {} for the profile", lane_));
    // The clocks are tied only to within the driver's latency, and a lane allows no overlap.
    Activity& activity = timing.activity;
    activity.start = std::max(origin.queued + reading.delay, last_end_);
    activity.end = last_end_ = activity.start + std::max(reading.duration, {});
    events::emit(&events::Listener::activity_finished, lane_, activity);
    return {};
  }

  static constinit inline std::atomic<int> next_number_ = 0;

  const std::unique_ptr<backend::Stream> stream_;
  Device& device_;
  const std::string lane_;

  std::mutex mutex_;
  std::atomic<uint64_t> added_ = 0;
  std::deque<Timing> unfinished_;
  Timing origin_{};
  std::vector<std::unique_ptr<backend::Stopwatch>> idle_;
  Clock::time_point last_end_;
};

}  // namespace

std::unique_ptr<backend::Stream> with_timing(std::unique_ptr<backend::Stream> stream,
                                             Device& device) {
  return std::make_unique<TimedStream>(std::move(stream), device);
}

Activity begin_activity(Work work, uint64_t bytes) {
  Activity activity{.work = work, .bytes = bytes, .start = Clock::now()};
  if (const events::Operation* cause = events::current_operation())
    activity.cause = *cause;
  return activity;
}

void finish_on_this_thread(const Device& device, Activity activity) {
  activity.end = Clock::now();
  events::emit(&events::Listener::activity_finished,
               fmt::format("{}, thread {}", device.label(), gettid()), activity);
}

}  // namespace tenure
