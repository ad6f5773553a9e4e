#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "sim/core/memory_view.h"
#include "sim/ptx/addresses.h"
#include "sim/ptx/launch.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

/// One worker's warps, shared memory and barriers, which serve one block of a launch after another.
class Block final : public Team {
 public:
  /// `observer` is null unless checks are on.
  Block(Memory& memory, const Launch& launch, const BlockQueue& queue,
        std::unique_ptr<TeamObserver> observer);

  /// Gives the warps turns until all have exited, or the launch is stopped.
  std::optional<Fault> run(uint64_t index);
  /// That its warps have executed, in all blocks so far.
  uint64_t instructions() const;

  /// The memory around an access in any space but the local one, or an empty window. `address` is
  /// generic.
  Window window(Space space, Address address, uint64_t bytes, Access access) {
    return space != Space::kGlobal && space != Space::kConst && is_windowed(address)
               ? own_window(address, bytes, access)
               : view_.window(address, bytes, access);
  }
  Mistake explain(Space space, Address address, uint64_t bytes, Access access) const;

  /// What the threads of one warp bring to a barrier.
  struct Arrival {
    uint32_t expected_threads = 0;  ///< Zero is the whole block.
    uint32_t threads = 0;
    uint32_t votes = 0;
  };
  /// Like hardware, a barrier counts warps, as 32 threads each.
  void arrive(unsigned barrier, Arrival arrival, Warp& warp);
  void on_warp_exit();

  const Launch& launch() const { return launch_; }
  Memory& memory() { return memory_; }
  /// %clock, which runs ahead when it is read so that back-off loops end soon.
  uint64_t read_clock();

  TeamObserver* observer() const { return observer_.get(); }
  CallStack call_stack(const WarpStep& step) const override;
  std::vector<Call> instructions_of(const Run& run) const override;
  std::vector<Position> positions() const override;
  std::span<std::byte> shared_memory() override { return shared_memory_; }
  SharedVariable shared_variable_at(uint64_t offset) const override;

 private:
  struct Barrier {
    Arrival total;
    std::vector<Warp*> warps;

    void clear() {
      total = {};
      warps.clear();
    }
  };

  static bool is_windowed(Address address) {
    return is_in_window(address, Space::kShared) || is_in_window(address, Space::kParam);
  }
  Window own_window(Address address, uint64_t bytes, Access access) const;
  /// Throws a Fault.
  void give_turns();
  void release_if_complete(unsigned barrier);
  void report_barrier(unsigned barrier) const;
  [[noreturn]] void report_deadlock();

  Memory& memory_;
  const Launch& launch_;
  const BlockQueue& queue_;
  const std::unique_ptr<TeamObserver> observer_;
  MemoryView view_;
  std::vector<std::byte> shared_memory_;
  std::vector<Window> shared_windows_;  ///< By stretch.
  std::deque<Warp> warps_;
  size_t live_warps_ = 0;
  std::array<Barrier, kBarrierCount> barriers_;
  uint64_t skipped_cycles_ = 0;
};

}  // namespace tenure::sim::ptx
