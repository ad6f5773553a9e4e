#include "sim/checks/checker.h"

#include <thread>
#include <utility>

#include "check/report/findings.h"
#include "sim/checks/checks.h"
#include "sim/checks/endings.h"
#include "sim/checks/kernel_checks.h"
#include "sim/checks/races.h"
#include "sim/checks/unset.h"
#include "tenure/memory_checker.h"

/// libomp's, if the program has that. Its helpers for nowait regions count.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] int __kmpc_global_num_threads(void*);

namespace tenure::sim::checks {
namespace {

using namespace std::chrono_literals;

constexpr auto kHold = 50ms;
constexpr size_t kMostRecentCopies = 16;
constexpr size_t kMostStrays = 64;

}  // namespace

void install(Driver& driver) {
  if (!findings::are_wanted())
    return;
  auto checker = std::make_unique<Checker>(driver.memory());
  findings::begin([&all = *checker] { all.report_leaks(); });
  driver.set_observer(std::move(checker));
}

Checker::Checker(Memory& memory) : memory_(memory) { memory.fill_whole_allocations(); }

Past Checker::host_past() {
  const std::lock_guard lock(mutex_);
  return host_past_;
}

void Checker::host_saw(const Past& past) {
  const std::lock_guard lock(mutex_);
  host_past_.join(past);
}

Shadow& Checker::shadow_of(Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  if (!allocation.shadow) {
    const bool starts_unset =
        allocation.kind < MemoryKind::kModule && findings::is_wanted(FindingKind::kUninitialized);
    allocation.shadow =
        std::make_shared<Shadow>(allocation.base, allocation.bytes, allocation.data,
                                 starts_unset ? Shadow::Contents::kUnset : Shadow::Contents::kSet);
  }
  return *static_cast<Shadow*>(allocation.shadow.get());
}

void Checker::assume_all_set() {
  for (const AllocationPtr& allocation : memory_.snapshot()) {
    if (!allocation->is_on_device())
      continue;
    Shadow& shadow = shadow_of(*allocation);
    copy_set_bytes(shadow, 0, nullptr, 0, shadow.bytes);
  }
}

void Checker::forget_stamps() {
  for (const AllocationPtr& allocation : memory_.snapshot()) {
    Shadow& shadow = shadow_of(*allocation);
    shadow.scan(0, shadow.bytes, [](const Cell& cell) {
      for (Stamp* const stamp : {&cell.write, &cell.read})
        if (*stamp != 0)
          *stamp = kLongAgo;
    });
    for (std::atomic<Time>* const time : {&shadow.last_written, &shadow.last_read})
      *time = std::min(time->load(), kLongAgo);
  }
}

bool Checker::may_hold(std::atomic<int>& times_held) {
  if (__kmpc_global_num_threads == nullptr || __kmpc_global_num_threads(nullptr) <= 1 ||
      !findings::is_wanted(FindingKind::kRace) || times_held >= 2 || holds_left_ <= 0)
    return false;
  ++times_held;
  --holds_left_;
  return true;
}

void Checker::let_others_overtake(std::atomic<int>& times_held) {
  if (may_hold(times_held))
    std::this_thread::sleep_for(kHold);
}

std::atomic<int>& Checker::times_held(const Clause& update) {
  const std::lock_guard lock(mutex_);
  return held_updates_[{update.place.file, update.place.line}];
}

/// Another thread may be about to map the data and to launch. If so, the next update meets it.
void Checker::await_rival(const Clause& update) {
  if (!may_hold(times_held(update)))
    return;
  for (auto waited = 0ms; waited < 4 * kHold && !history_.is_running(); waited += 1ms)
    std::this_thread::sleep_for(1ms);
}

std::unique_ptr<KernelObserver> Checker::begin_kernel(KernelLaunch launch, const Past& after) {
  findings::count_kernel();
  LaunchPtr record = history_.begin_launch(launch, after, [this] { forget_stamps(); });
  const std::lock_guard lock(mutex_);
  return std::make_unique<KernelChecks>(*this, std::move(record), std::exchange(strays_, {}));
}

Checker::CopyEnd Checker::find_end(Address address, uint64_t bytes) {
  AllocationPtr allocation = memory_.find(address);
  if (!allocation || allocation->kind > MemoryKind::kManaged || !allocation->holds(address, bytes))
    return {};
  Shadow& shadow = shadow_of(*allocation);
  return {std::move(allocation), &shadow, address - shadow.base};
}

Past Checker::transfer(const Transfer& transfer, const Past& after) {
  findings::note_data_on_device();
  const uint64_t work = history_.number_work();
  const CopyEnd from = find_end(transfer.from, transfer.bytes);
  const CopyEnd to = find_end(transfer.to, transfer.bytes);
  std::shared_ptr<const Clause> update;
  for (const CopyEnd* end : {&from, &to}) {
    if (end->shadow == nullptr)
      continue;
    const MappingPtr mapping = mappings_.around(end->shadow->base + end->offset).mapping;
    update = mapping ? mapping->update.exchange(nullptr) : nullptr;
    const Access access = end == &to ? Access::kWrite : Access::kRead;
    if (access == Access::kRead && mapping)
      mapping->was_fetched = true;
    if (to.shadow == nullptr)
      check_copy_to_host(*from.shadow, from.offset, transfer.bytes, mapping, update.get());
    note_copy(*end, {work, end->offset, transfer.bytes, access, update}, after);
  }
  if (to.shadow != nullptr) {
    copy_set_bytes(*to.shadow, to.offset, from.shadow, from.offset, transfer.bytes);
    // A large copy comes in pieces, of which this may be the last.
    const uint64_t first = to.allocation->usable_from;
    const uint64_t end = first + to.allocation->usable;
    if (to.shadow->may_be_unset && to.offset + transfer.bytes == end &&
        to.shadow->set_bytes.first_absent(first, end) == end)
      to.shadow->may_be_unset = false;
  }
  if (update)
    let_others_overtake(times_held(*update));
  Past past = after;
  past.add(work);
  return past;
}

void Checker::note_copy(const CopyEnd& end, const RecentCopy& copy, const Past& after) {
  Shadow& shadow = *end.shadow;
  {
    const std::lock_guard lock(shadow.mutex);
    shadow.recent_copies.push_back(copy);
    if (shadow.recent_copies.size() > kMostRecentCopies)
      shadow.recent_copies.pop_front();
  }
  const Time settled = history_.settled_by(after);
  if (shadow.last_written >= settled ||
      (copy.access == Access::kWrite && shadow.last_read >= settled))
    check_copy_for_races(shadow, copy, mappings_, history_, settled,
                         [&](const Launch& launch) { return !after.contains(launch.work); });
  // What kernels wrote has now been fetched or replaced.
  if (shadow.last_written != 0)
    shadow.scan(copy.offset, copy.bytes, [](const Cell& cell) {
      if (peek(cell.write) != 0)
        poke(cell.write, 0);
    });
}

void Checker::mistake(const Mistake& mistake, std::string_view call) {
  findings::report(finding_for(mistake, call));
}

void Checker::data_event(const tenure_data_event& event) {
  const auto add = [&](MappedData::Origin origin) {
    findings::note_data_on_device();
    mappings_.add(std::make_shared<MappedData>(event, origin));
  };
  switch (event.action) {
    case TENURE_DATA_MAPPED: return add(MappedData::Origin::kMap);
    case TENURE_DATA_DECLARED: return add(MappedData::Origin::kDeclaration);
    case TENURE_DATA_ALLOCATED: return add(MappedData::Origin::kAllocation);
    case TENURE_DATA_FREED: mappings_.end(event); return;
    case TENURE_DATA_UNMAPPED:
      if (const MappingPtr mapping = mappings_.end(event))
        if (const CopyEnd end = find_end(mapping->device, mapping->bytes); end.shadow != nullptr)
          check_for_lost_results(mapping, Clause(event), *end.shadow, history_);
      return;
    case TENURE_DATA_UPDATED:
      if (event.device == 0)
        await_rival(Clause(event));
      else if (const MappingPtr mapping = mappings_.around(event.device).mapping)
        mapping->update = std::make_shared<const Clause>(event);
      return;
    case TENURE_DATA_COPIED:
      if (const MappingPtr mapping = mappings_.around(event.device).mapping)
        mapping->mirrors_host = false;
      return;
    case TENURE_DATA_NOT_FOUND: {
      const std::lock_guard lock(mutex_);
      if (strays_.size() < kMostStrays)
        strays_.push_back({event.host, Clause(event)});
      return;
    }
    default: return;
  }
}

void Checker::report_leaks() const {
  for (const MappingPtr& mapping : mappings_.snapshot())
    if (mapping->origin != MappedData::Origin::kDeclaration)
      report_leak(*mapping);
}

}  // namespace tenure::sim::checks
