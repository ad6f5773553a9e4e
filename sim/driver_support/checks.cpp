#include "sim/driver_support/checks.h"

#include "check/costs/counter.h"
#include "check/data/host_observer.h"
#include "check/events/both.h"
#include "check/report/findings.h"
#include "check/watch/checker.h"
#include "check/watch/host_faults.h"
#include "common/os/environment.h"

namespace tenure::sim {
namespace {

check::Allocation describe(const AllocationPtr& allocation) {
  const uint64_t usable_from = allocation->usable_from;
  return {
      .base = allocation->base,
      .bytes = allocation->bytes,
      .data = allocation->data,
      .usable_begin = usable_from,
      .usable_end = usable_from + allocation->usable,
      .is_writable = allocation->writable,
      .starts_unset =
          allocation->kind<MemoryKind::kModule, .is_pinned = allocation->kind> MemoryKind::kManaged,
      .state = {allocation, &allocation->shadow}};
}

class DriverMemory final : public check::AddressSpace {
 public:
  explicit DriverMemory(const Memory& memory) : memory_(memory) {}

  std::optional<check::Allocation> find(Address address) const override {
    const AllocationPtr allocation = memory_.find(address);
    return allocation ? std::optional(describe(allocation)) : std::nullopt;
  }

  std::vector<check::Allocation> allocations() const override {
    std::vector<check::Allocation> all;
    for (const AllocationPtr& allocation : memory_.snapshot())
      all.push_back(describe(allocation));
    return all;
  }

 private:
  const Memory& memory_;
};

std::unique_ptr<Observer> make_checker(Driver& driver) {
  if (!findings::are_wanted())
    return nullptr;
  driver.memory().fill_whole_allocations();
  auto checker = std::make_unique<check::Checker>(std::make_unique<DriverMemory>(driver.memory()));
  check::report_host_faults_to(*checker);
  findings::begin([&all = *checker] { all.report_leaks(); });
  return checker;
}

}  // namespace

SourceFrame calling_line() { return check::host_caller().place; }

void install_checks(Driver& driver) {
  std::unique_ptr<Observer> checker = make_checker(driver);
  if (!env::flag("TENURE_KERNELS").value_or(false))
    return driver.set_observer(std::move(checker));
  auto counter = std::make_unique<check::Counter>(driver.vendor());
  driver.set_cost_reporter([&all = *counter] { return all.report(); });
  driver.set_observer(checker ? check::both(std::move(counter), std::move(checker))
                              : std::move(counter));
}

}  // namespace tenure::sim
