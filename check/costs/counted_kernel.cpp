#include "check/costs/counted_kernel.h"

#include "check/costs/turns.h"
#include "check/events/execution_mode.h"
#include "devicertl/checking/hints.h"

namespace tenure::check {

class CountedKernel::LaunchCounter final : public KernelObserver {
 public:
  LaunchCounter(CountedKernel& kernel, uint64_t teams, Past after)
      : kernel(kernel), teams(teams), after_(std::move(after)) {
    if (kernel.has_given_up_turns_)
      turns.give_up();
  }

  std::unique_ptr<TeamObserver> observe_teams() override;
  bool is_stopped() const override { return false; }
  void abandon() override { turns.give_up(); }
  Past finish(bool /*has_faulted*/) override {
    kernel.has_run_ = true;
    return after_;
  }

  CountedKernel& kernel;
  const uint64_t teams;
  Turns turns;

 private:
  const Past after_;
};

class CountedKernel::TeamCounter final : public TeamObserver {
 public:
  explicit TeamCounter(LaunchCounter& launch)
      : launch_(launch), sheet_(launch.kernel.lend_sheet()) {}
  ~TeamCounter() override { launch_.kernel.take_back(std::move(sheet_)); }

  void begin_team(uint64_t index, Team& team) override {
    // A loop around compare-and-swap may begin with a plain load, which cannot be made to wait. So
    // the very first team runs alone, and if the kernel has such loops, they all do.
    if (!launch_.kernel.has_run_)
      launch_.turns.wait(std::min<uint64_t>(index, 1));
    if (launch_.kernel.swaps_)
      launch_.turns.wait(index);
    index_ = index;
    atomics_ = 0;
    sheet_->begin_team(team);
  }
  bool may_go_on() override { return true; }
  void end_team() override { launch_.turns.end(index_); }

  void execute(const Run& run) override { sheet_->count(run); }
  bool counts_instructions() const override { return true; }

  void begin_atomic(const WarpAccess& access, Access /*kind*/) override {
    // So many may be a wait for a later team, which would never get its turn.
    constexpr uint64_t kMostInOneTurn = 250'000;
    if (access.space != MemorySpace::kGlobal)
      return;
    if (++atomics_ == 1) {
      launch_.turns.wait(index_);
    } else if (atomics_ == kMostInOneTurn && index_ + 1 < launch_.teams) {
      launch_.kernel.has_given_up_turns_ = true;
      launch_.turns.give_up();
    }
  }
  bool load(const WarpAccess& access) override {
    sheet_->count(access, Access::kRead);
    return false;
  }
  void update(const WarpAccess& access, UpdateOutcome outcome) override {
    if (outcome.kind == UpdateKind::kCompareAndSwap && access.space == MemorySpace::kGlobal)
      launch_.kernel.swaps_.store(true, std::memory_order_relaxed);
    sheet_->count(access, Access::kUpdate);
  }
  bool store(const WarpAccess& access) override {
    sheet_->count(access, Access::kWrite);
    return false;
  }

  void compute_with_unset(const WarpStep&) override {}
  void fence(const WarpStep&, Ordering) override {}
  void sync_warp(uint32_t, LaneSet) override {}
  void barrier() override {}
  void barrier(std::span<const LaneSet>, std::span<const LaneSet>) override {}
  bool mistake(const WarpStep&, const Mistake&, Address) override { return false; }

 private:
  LaunchCounter& launch_;
  std::unique_ptr<TallySheet> sheet_;
  uint64_t index_ = 0;
  uint64_t atomics_ = 0;
};

std::unique_ptr<TeamObserver> CountedKernel::LaunchCounter::observe_teams() {
  return std::make_unique<TeamCounter>(*this);
}

CountedKernel::CountedKernel(const KernelLaunch& launch, Vendor vendor, const Mappings& mappings)
    : mappings_(mappings),
      sites_(launch),
      launches_{.symbol = std::string(launch.symbol),
                .vendor = vendor,
                .warp_size = launch.warp_size,
                .mode = execution_mode(launch),
                .warps_are_threads = launch.warps_are_threads,
                .is_checking_build = launch.find_variable(hints::kVariable).has_value()} {}

std::unique_ptr<KernelObserver> CountedKernel::begin_launch(const KernelLaunch& launch,
                                                            const Past& after) {
  const std::lock_guard lock(mutex_);
  launches_.add(1, {launch.teams, launch.threads, launch.footprint});
  return std::make_unique<LaunchCounter>(*this, launch.teams.volume(), after);
}

Launches CountedKernel::launches() const {
  const std::lock_guard lock(mutex_);
  Launches launches = launches_;
  launches.may_vary = has_given_up_turns_;
  return launches;
}

Counts CountedKernel::counts() const {
  const std::lock_guard lock(mutex_);
  Counts all;
  for (const std::unique_ptr<TallySheet>& sheet : sheets_)
    all.add(sheet->counts());
  return all;
}

std::unique_ptr<TallySheet> CountedKernel::lend_sheet() {
  const std::lock_guard lock(mutex_);
  if (sheets_.empty())
    sheets_.push_back(std::make_unique<TallySheet>(launches_.vendor, mappings_));
  std::unique_ptr<TallySheet> sheet = std::move(sheets_.back());
  sheets_.pop_back();
  sheet->begin_launch();
  return sheet;
}

void CountedKernel::take_back(std::unique_ptr<TallySheet> sheet) {
  const std::lock_guard lock(mutex_);
  sheets_.push_back(std::move(sheet));
}

}  // namespace tenure::check
