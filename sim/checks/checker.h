#pragma once

#include <chrono>
#include <mutex>

#include "sim/checks/faults.h"
#include "sim/checks/mappings.h"
#include "sim/checks/shadow.h"
#include "sim/checks/work_history.h"
#include "sim/core/memory.h"
#include "sim/core/observer.h"

namespace tenure::sim::checks {

/// One driver's checks, and the state that outlasts a launch. Thread-safe.
class Checker final : public Observer {
 public:
  explicit Checker(Memory& memory);

  Past host_past() override;
  void host_saw(const Past& past) override;
  std::unique_ptr<KernelObserver> begin_kernel(KernelLaunch launch, const Past& after) override;
  Past transfer(const Transfer& transfer, const Past& after) override;
  void mistake(const Mistake& mistake, std::string_view call) override;
  void data_event(const tenure_data_event& event) override;

  void report_leaks() const;

  /// It lasts as long as the allocation does.
  Shadow& shadow_of(Allocation& allocation);
  /// After a kernel was stopped, nothing can be said of what it would have written.
  void assume_all_set();
  /// Holds work back for a moment, the first few times, if the program has other threads. Then
  /// what nothing orders after it is submitted while it is in flight, and not just by luck later.
  void let_others_overtake(std::atomic<int>& times_held);

  const Memory& memory() const { return memory_; }
  const Mappings& mappings() const { return mappings_; }
  WorkHistory& history() { return history_; }

 private:
  struct CopyEnd {
    AllocationPtr allocation;
    Shadow* shadow = nullptr;  ///< Null on the host.
    uint64_t offset = 0;
  };

  CopyEnd find_end(Address address, uint64_t bytes);
  void note_copy(const CopyEnd& end, const RecentCopy& copy, const Past& after);
  void forget_stamps();
  bool may_hold(std::atomic<int>& times_held);
  std::atomic<int>& times_held(const Clause& update);
  void await_rival(const Clause& update);

  Memory& memory_;
  Mappings mappings_;
  WorkHistory history_;
  std::atomic<int> holds_left_ = 40;

  std::mutex mutex_;
  Past host_past_;
  std::vector<StrayPointer> strays_;  ///< Since the last launch.
  std::map<std::pair<std::string, int>, std::atomic<int>> held_updates_;  ///< By place.
};

}  // namespace tenure::sim::checks
