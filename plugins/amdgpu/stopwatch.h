#pragma once

#include "common/device/backend.h"
#include "plugins/amdgpu/runtime.h"

namespace tenure::amdgpu {

/// Reads the times that the GPU leaves in completion signals. An operation may take several copies,
/// so it keeps the first signal and the last, and they are not reused meanwhile.
class Stopwatch final : public backend::Stopwatch {
 public:
  enum class Work { kDispatch, kCopy };

  /// While it runs, it is in `running`, where the stream finds it.
  Stopwatch(Runtime& runtime, const Agent& agent, Stopwatch*& running)
      : runtime_(runtime), agent_(agent), running_(running) {}

  Status start() override;
  void include(const Signal& done, Work work);
  Status stop() override;
  Result<Reading> read(const backend::Stopwatch& origin) override;

 private:
  struct Ticks {
    uint64_t start = 0;
    uint64_t end = 0;
  };

  Result<Ticks> ticks_of(const Signal& signal) const;
  std::chrono::nanoseconds between(uint64_t earlier, uint64_t later) const;

  Runtime& runtime_;
  const Agent& agent_;
  Stopwatch*& running_;

  /// When start and stop were called, which is all there is for a call that blocks.
  Ticks calls_;
  Work work_ = Work::kDispatch;
  Signal first_;
  Signal last_;
};

}  // namespace tenure::amdgpu
