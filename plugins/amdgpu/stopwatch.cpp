#include "plugins/amdgpu/stopwatch.h"

namespace tenure::amdgpu {

Status Stopwatch::start() {
  TENURE_TRY(
      TENURE_HSA(runtime_.hsa, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP, &calls_.start));
  first_ = last_ = {};
  running_ = this;
  return {};
}

void Stopwatch::include(const Signal& done, Work work) {
  work_ = work;
  last_ = done;
  if (!first_)
    first_ = done;
}

Status Stopwatch::stop() {
  running_ = nullptr;
  return TENURE_HSA(runtime_.hsa, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP, &calls_.end);
}

Result<Stopwatch::Reading> Stopwatch::read(const backend::Stopwatch& origin) {
  Ticks ticks = calls_;
  if (first_) {
    ticks.start = TENURE_TRY(ticks_of(std::exchange(first_, {}))).start;
    ticks.end = TENURE_TRY(ticks_of(std::exchange(last_, {}))).end;
  }
  return Reading{between(static_cast<const Stopwatch&>(origin).calls_.start, ticks.start),
                 between(ticks.start, ticks.end)};
}

Result<Stopwatch::Ticks> Stopwatch::ticks_of(const Signal& signal) const {
  if (work_ == Work::kCopy) {
    hsa_amd_profiling_async_copy_time_t time{};
    TENURE_TRY(
        TENURE_HSA(runtime_.hsa, hsa_amd_profiling_get_async_copy_time, signal.handle(), &time));
    return Ticks{time.start, time.end};
  }
  hsa_amd_profiling_dispatch_time_t time{};
  TENURE_TRY(TENURE_HSA(runtime_.hsa, hsa_amd_profiling_get_dispatch_time, agent_.handle,
                        signal.handle(), &time));
  return Ticks{time.start, time.end};
}

std::chrono::nanoseconds Stopwatch::between(uint64_t earlier, uint64_t later) const {
  const std::chrono::duration<double> seconds(
      static_cast<double>(static_cast<int64_t>(later - earlier)) /
      runtime_.signals.ticks_per_second());
  return std::chrono::duration_cast<std::chrono::nanoseconds>(seconds);
}

}  // namespace tenure::amdgpu
