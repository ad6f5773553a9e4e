#pragma once

#include <memory>
#include <vector>

#include "sim/core/memory_view.h"
#include "sim/core/workers.h"
#include "sim/gfx9/launch.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {

/// One worker's waves and LDS, which serve one group of a launch after another.
class WorkGroup final : public Team {
 public:
  /// `observer` is null unless checks are on.
  WorkGroup(const Memory& memory, const Launch& launch, BlockQueue& queue,
            std::unique_ptr<TeamObserver> observer);

  /// Gives the waves turns on this thread until they have ended, or the launch is stopped.
  std::optional<LaunchFault> run(uint64_t index);
  /// That its waves have executed, in all groups so far.
  uint64_t instructions() const { return instructions_; }

  CallStack call_stack(const WarpStep& step) const override;
  std::vector<Call> instructions_of(const Run& run) const override;
  std::vector<Position> positions() const override;
  std::span<std::byte> shared_memory() override { return memory_.lds; }

 private:
  void start();
  void set_user_registers(Wave& wave);
  void set_system_registers(Wave& wave) const;
  void set_work_items(Wave& wave) const;
  std::optional<LaunchFault> give_turns();
  size_t count(Wave::State state) const;
  void release_barrier();
  LaunchFault describe_fault(const Wave& wave) const;
  LaunchFault describe_stall();

  const Launch& launch_;
  BlockQueue& queue_;
  const std::unique_ptr<TeamObserver> observer_;
  MemoryView global_;
  GroupMemory memory_;
  Dim3 id_;
  Dim3 extent_;  ///< The last group of a dimension may be partial.
  std::vector<Wave> waves_;
  uint64_t instructions_ = 0;
};

}  // namespace tenure::sim::gfx9
