#pragma once

#include <atomic>
#include <mutex>

#include "check/costs/kernel_cost.h"
#include "check/costs/tally_sheet.h"
#include "check/words/sites.h"

namespace tenure::check {

/// One loaded kernel, over all its launches. Thread-safe.
class CountedKernel {
 public:
  CountedKernel(const KernelLaunch& launch, Vendor vendor, const Mappings& mappings);

  std::unique_ptr<KernelObserver> begin_launch(const KernelLaunch& launch, const Past& after);

  const Sites& sites() const { return sites_; }
  /// These leave out a launch that is still running.
  Launches launches() const;
  Counts counts() const;

 private:
  class LaunchCounter;
  class TeamCounter;

  std::unique_ptr<TallySheet> lend_sheet();
  void take_back(std::unique_ptr<TallySheet> sheet);

  const Mappings& mappings_;
  const Sites sites_;
  std::atomic<bool> has_run_ = false;
  /// It has used compare-and-swap on global memory.
  std::atomic<bool> swaps_ = false;
  std::atomic<bool> has_given_up_turns_ = false;

  mutable std::mutex mutex_;
  Launches launches_;
  /// Those that no worker is using.
  std::vector<std::unique_ptr<TallySheet>> sheets_;
};

}  // namespace tenure::check
