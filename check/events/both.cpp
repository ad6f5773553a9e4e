#include "check/events/both.h"

namespace tenure::check {
namespace {

template <class Interface>
class Pair : public Interface {
 public:
  Pair(std::unique_ptr<Interface> listener, std::unique_ptr<Interface> judge)
      : listener_(std::move(listener)), judge_(std::move(judge)) {}

 protected:
  template <class Method, class... Args>
  auto tell(Method method, Args&&... args) {
    static_cast<void>((*listener_.*method)(args...));
    return (*judge_.*method)(args...);
  }

  const std::unique_ptr<Interface> listener_;
  const std::unique_ptr<Interface> judge_;
};

class TeamPair final : public Pair<TeamObserver> {
 public:
  using Pair::Pair;

  void begin_team(uint64_t index, Team& team) override {
    tell(&TeamObserver::begin_team, index, team);
  }
  bool may_go_on() override { return judge_->may_go_on(); }
  void end_team() override { tell(&TeamObserver::end_team); }
  void execute(const Run& run) override { tell(&TeamObserver::execute, run); }
  bool counts_instructions() const override {
    return listener_->counts_instructions() || judge_->counts_instructions();
  }
  void begin_atomic(const WarpAccess& access, Access kind) override {
    tell(&TeamObserver::begin_atomic, access, kind);
  }
  bool load(const WarpAccess& access) override { return tell(&TeamObserver::load, access); }
  void update(const WarpAccess& access, UpdateOutcome outcome) override {
    tell(&TeamObserver::update, access, outcome);
  }
  bool store(const WarpAccess& access) override { return tell(&TeamObserver::store, access); }
  void compute_with_unset(const WarpStep& step) override { judge_->compute_with_unset(step); }
  bool watches_floats() const override { return judge_->watches_floats(); }
  void compute_floats(const WarpStep& step, const FloatValues& values) override {
    judge_->compute_floats(step, values);
  }
  void fence(const WarpStep& step, Ordering ordering) override { judge_->fence(step, ordering); }
  void sync_warp(uint32_t warp, LaneSet lanes) override { judge_->sync_warp(warp, lanes); }
  void barrier() override { judge_->barrier(); }
  void barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting) override {
    judge_->barrier(arrived, waiting);
  }
  bool mistake(const WarpStep& step, const Mistake& mistake, Address address) override {
    return judge_->mistake(step, mistake, address);
  }
};

class KernelPair final : public Pair<KernelObserver> {
 public:
  using Pair::Pair;

  std::unique_ptr<TeamObserver> observe_teams() override {
    return std::make_unique<TeamPair>(listener_->observe_teams(), judge_->observe_teams());
  }
  bool is_stopped() const override { return judge_->is_stopped(); }
  void abandon() override { tell(&KernelObserver::abandon); }
  Past finish(bool has_faulted) override { return tell(&KernelObserver::finish, has_faulted); }
};

class DriverPair final : public Pair<Observer> {
 public:
  using Pair::Pair;

  Past host_past() override { return judge_->host_past(); }
  void host_saw(const Past& past) override { judge_->host_saw(past); }
  std::unique_ptr<KernelObserver> begin_kernel(const KernelLaunch& launch,
                                               const Past& after) override {
    std::unique_ptr<KernelObserver> judge = judge_->begin_kernel(launch, after);
    if (!judge || launch.is_routine)
      return judge;
    return std::make_unique<KernelPair>(listener_->begin_kernel(launch, after), std::move(judge));
  }
  Past transfer(const Transfer& transfer, const Past& after) override {
    return judge_->transfer(transfer, after);
  }
  void mistake(const Mistake& mistake, std::string_view call) override {
    judge_->mistake(mistake, call);
  }
  void data_event(const tenure_data_event& event) override { tell(&Observer::data_event, event); }
};

}  // namespace

std::unique_ptr<Observer> both(std::unique_ptr<Observer> listener,
                               std::unique_ptr<Observer> judge) {
  return std::make_unique<DriverPair>(std::move(listener), std::move(judge));
}

}  // namespace tenure::check
