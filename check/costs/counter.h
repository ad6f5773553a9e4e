#pragma once

#include "check/costs/counted_kernel.h"

namespace tenure::check {

/// Counts what one driver's kernels cost, for `--kernels`. Thread-safe.
class Counter final : public Observer {
 public:
  explicit Counter(Vendor vendor) : vendor_(vendor) {}

  Past host_past() override { return {}; }
  void host_saw(const Past&) override {}
  std::unique_ptr<KernelObserver> begin_kernel(const KernelLaunch& launch,
                                               const Past& after) override;
  Past transfer(const Transfer&, const Past& after) override { return after; }
  void mistake(const Mistake&, std::string_view) override {}
  void data_event(const tenure_data_event& event) override;
  bool takes_mistakes() const override { return false; }

  /// Prints the costs, adds them to the page if there is one, and gives them as JSON.
  std::string report() const;

 private:
  /// Dearest first, with their advice.
  std::vector<KernelCost> costs() const;

  const Vendor vendor_;
  Mappings mappings_;
  mutable std::mutex mutex_;
  /// By identity. Each device loads a kernel of its own.
  std::map<const void*, CountedKernel> kernels_;
};

}  // namespace tenure::check
