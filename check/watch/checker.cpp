#include "check/watch/checker.h"

#include <tenure/memory_checker.h>

#include <utility>

#include "check/data/endings.h"
#include "check/data/host_observer.h"
#include "check/data/unset.h"
#include "check/report/findings.h"
#include "check/watch/kernel_checks.h"
#include "common/base/fortran_names.h"

namespace tenure::check {
namespace {

/// Strays only give a finding its name, so losing one loses no finding.
constexpr size_t kMostStrays = 64;
constexpr uint64_t kHostStretch = 64 << 10;

}  // namespace

Past Checker::host_past() {
  const auto* const promise = promise_being_submitted();
  const std::lock_guard lock(mutex_);
  return {seen_by_host_, promise != nullptr ? *promise : nullptr};
}

void Checker::host_saw(const Past& past) {
  const std::lock_guard lock(mutex_);
  seen_by_host_.join(past.work);
}

Watched& Checker::watch(const Allocation& allocation) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<void>& state = *allocation.state;
  if (!state) {
    const bool starts_unset =
        allocation.starts_unset && findings::is_wanted(FindingKind::kUninitialized);
    state = std::static_pointer_cast<Contents>(
        std::make_shared<Watched>(allocation.base, allocation.bytes, allocation.data,
                                  starts_unset ? Contents::Start::kUnset : Contents::Start::kSet));
  }
  return static_cast<Watched&>(*static_cast<Contents*>(state.get()));
}

Watched& Checker::watch_host(Address address) {
  const Address begin = address / kHostStretch * kHostStretch;
  const std::lock_guard lock(mutex_);
  return host_memory_
      .try_emplace(begin, begin, kHostStretch, reinterpret_cast<std::byte*>(begin),
                   Contents::Start::kSet)
      .first->second;
}

void Checker::assume_all_set() {
  for (const Allocation& allocation : memory_->allocations())
    if (allocation.starts_unset)
      watch(allocation).copy_set_bytes(0, nullptr, 0, allocation.bytes);
}

std::unique_ptr<KernelObserver> Checker::begin_kernel(const KernelLaunch& kernel,
                                                      const Past& after) {
  const auto launch = std::make_shared<NamedLaunch>();
  launch->after = after;
  launch->teams = kernel.teams.volume();
  launch->threads = kernel.threads.volume();
  launch->warp_size = kernel.warp_size;
  launch->warps_are_threads = kernel.warps_are_threads;
  launch->grid = kernel.teams;
  launch->team = kernel.threads;
  if (!history_.begin_launch(launch)) {
    findings::note_limit("after two thousand million teams, kernels ran unchecked");
    assume_all_set();
    return nullptr;
  }
  findings::count_kernel();
  traffic_.advance();

  const std::lock_guard lock(mutex_);
  std::shared_ptr<Sites>& sites = kernels_[{kernel.identity, std::string(kernel.symbol)}];
  if (!sites)
    sites = std::make_shared<Sites>(kernel);
  launch->sites = sites;
  return std::make_unique<KernelChecks>(*this, kernel, launch, std::exchange(strays_, {}));
}

std::optional<Checker::Stretch> Checker::find_stretch(Address address, uint64_t bytes) {
  std::optional<Allocation> allocation = memory_->find(address);
  if (!allocation || allocation->is_pinned || !allocation->holds(address, bytes))
    return std::nullopt;
  Watched& memory = watch(*allocation);
  return Stretch{std::move(*allocation), memory, address - memory.base, bytes,
                 mappings_.around(address).mapping};
}

Past Checker::transfer(const Transfer& transfer, const Past& after) {
  findings::note_data_on_device();
  const Work work{history_.number(after.work),
                  {after.work, transfer.call != nullptr ? after.promise : nullptr}};
  const std::optional<Stretch> from = find_stretch(transfer.from, transfer.bytes);
  const std::optional<Stretch> to = find_stretch(transfer.to, transfer.bytes);
  for (const auto& [end, use] : {std::pair(&from, Use::kRead), std::pair(&to, Use::kWrite)}) {
    if (!*end)
      continue;
    const auto& [allocation, memory, offset, bytes, mapping] = **end;
    const std::shared_ptr<const Clause> update =
        transfer.call != nullptr ? std::make_shared<const Clause>(transfer.call, transfer.place)
        : mapping                ? mapping->update.exchange(nullptr)
                                 : nullptr;
    if (use == Use::kRead && mapping)
      mapping->was_fetched = true;
    if (!to)
      check_copy_to_host(memory, offset, bytes, mapping, update.get());
    // With promises, when the driver happens to make a copy says nothing: see announce_copy().
    if (!mapping || make_promise == nullptr || transfer.call != nullptr)
      check_copy_for_races(**end, work, use, update ? std::optional(*update) : std::nullopt);
    else if (!update && has_promised_calls())
      check_copy_for_races(**end, {work.id, work.after, true}, use, mapping->clause);
    memory.transfer(offset, offset + bytes);
  }
  if (to) {
    Contents& contents = to->memory;
    contents.copy_set_bytes(to->offset, from ? &from->memory : nullptr, from ? from->offset : 0,
                            transfer.bytes);
    // A large copy comes in pieces, of which this may be the last.
    const uint64_t end = to->allocation.usable_end;
    if (contents.may_be_unset && to->offset + transfer.bytes == end &&
        contents.set_bytes.first_absent(to->allocation.usable_begin, end) == end)
      contents.may_be_unset = false;
  }
  Past past{after.work};
  past.work.add(*work.id);
  return past;
}

void Checker::check_copy_for_races(const Stretch& stretch, Work work, Use use,
                                   std::optional<Clause> clause) {
  const auto copy = std::make_shared<NamedCopy>(
      Copy{std::move(work), stretch.offset, stretch.bytes, use}, std::move(clause));
  report_copy_verdict(check_copy(history_, stretch.memory.shadow, copy), stretch.memory, mappings_);
}

void Checker::announce_copy(const tenure_data_event& event) {
  const std::optional<Stretch> stretch = find_stretch(event.device, event.bytes);
  if (!stretch || !stretch->mapping)
    return;
  const MappedData& mapping = *stretch->mapping;
  const Clause clause(event);
  if (clause.copies_from)
    mapping.fetched_to = event.host != 0 ? event.host - (event.device - mapping.device) : 0;
  if (host_observer != nullptr && event.host != 0)
    host_observer->copy(stretch->mapping, {event.host, event.host + event.bytes}, clause,
                        host_past().promise);
  // The runtime orders these with the constructs that use the mapping, whatever the program has
  // promised.
  if (event.action == TENURE_DATA_MOVED)
    return;

  if (event.action == TENURE_DATA_COPIED)
    mapping.mirrors_host = false;
  else
    mapping.update = std::make_shared<const Clause>(clause);
  // Programs often mean to overwrite a part of their results, or a sum that they begin anew.
  if (clause.copies_to && event.bytes == mapping.bytes && mapping.bytes > sizeof(double) &&
      !is_host_seen())
    check_for_lost_results(stretch->mapping, clause, Loss::kOverwritten, stretch->memory,
                           writers_in(stretch->memory));
  if (make_promise != nullptr)
    check_copy_for_races(*stretch, {std::nullopt, host_past()},
                         clause.copies_to ? Use::kWrite : Use::kRead, clause);
}

void Checker::announce_release(const tenure_data_event& event) {
  const MappingPtr mapping = mappings_.around(event.device).mapping;
  const std::optional<Stretch> stretch = mapping && mapping->device == event.device
                                             ? find_stretch(mapping->device, mapping->bytes)
                                             : std::nullopt;
  if (!stretch)
    return;
  const Copy release{
      {std::nullopt, host_past()}, stretch->offset, stretch->bytes, Use::kWrite, true};
  report_copy_verdict(check_copy(history_, stretch->memory.shadow,
                                 std::make_shared<NamedCopy>(release, Clause(event))),
                      stretch->memory, mappings_);
}

WriterFinder Checker::writers_in(Watched& memory) const {
  return [&](uint64_t offset) -> std::optional<Actor> {
    const Stamp stamp = memory.shadow.find_write(offset);
    const std::optional<History::Span> span = history_.span_of(stamp);
    if (!span)
      return std::nullopt;
    return Actor::of(span->author_of(stamp), stamp, Use::kWrite);
  };
}

void Checker::begin_mapping(const tenure_data_event& event, MappedData::Origin origin) {
  findings::note_data_on_device();
  const auto mapping = std::make_shared<MappedData>(event, origin);
  if (host_observer != nullptr && origin == MappedData::Origin::kAllocation) {
    mapping->provenance = host_observer->provenance_of_allocation(event.device, event.bytes);
  } else if (const std::optional<Stretch> stretch = host_observer != nullptr && event.host != 0
                                                        ? find_stretch(event.device, event.bytes)
                                                        : std::nullopt) {
    const auto describe_writer = [find_writer = writers_in(stretch->memory)](uint64_t offset) {
      const std::optional<Actor> writer = find_writer(offset);
      return writer ? Finding::Note{writer->sites().title() + " writes it", writer->where().place}
                    : Finding::Note{"a kernel writes it"};
    };
    mapping->provenance = host_observer->mapped(
        {mapping, {stretch->allocation.state, &stretch->memory}, describe_writer});
  }
  if (host_observer != nullptr && event.host != 0 &&
      (is_fortran_file(mapping->clause.place.file) || origin == MappedData::Origin::kDeclaration))
    if (auto data =
            host_observer->describe({event.host, event.host + event.bytes}, mapping->variable());
        data && data->is_fortran)
      mapping->shape = std::move(data);
  mappings_.add(mapping);
}

void Checker::end_mapping(const tenure_data_event& event) {
  const MappingPtr mapping = mappings_.end(event);
  if (mapping && host_observer != nullptr)
    host_observer->unmapped(*mapping, Clause(event));
  const std::optional<Stretch> stretch =
      mapping ? find_stretch(mapping->device, mapping->bytes) : std::nullopt;
  if (!stretch || is_host_seen())
    return;
  check_for_lost_results(mapping, Clause(event), Loss::kUnmapped, stretch->memory,
                         writers_in(stretch->memory));
}

void Checker::mistake(const Mistake& mistake, std::string_view call) {
  Finding finding = finding_for(mistake, call);
  if (const Whereabouts caller = host_caller(); caller.place.is_known())
    caller.lead(finding, "the program makes the call");
  findings::report(std::move(finding));
}

void Checker::data_event(const tenure_data_event& event) {
  switch (event.action) {
    case TENURE_DATA_MAPPED: return begin_mapping(event, MappedData::Origin::kMap);
    case TENURE_DATA_DECLARED: return begin_mapping(event, MappedData::Origin::kDeclaration);
    case TENURE_DATA_ALLOCATED: return begin_mapping(event, MappedData::Origin::kAllocation);
    case TENURE_DATA_RELEASED: return announce_release(event);
    case TENURE_DATA_FREED: mappings_.end(event); return;
    case TENURE_DATA_UNMAPPED: return end_mapping(event);
    case TENURE_DATA_MOVED:
    case TENURE_DATA_UPDATED:
    case TENURE_DATA_COPIED: return announce_copy(event);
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
  std::vector<MappingPtr> mappings = mappings_.snapshot();
  // A Fortran array's descriptor has the array's name and place, and only the first is reported.
  std::ranges::stable_sort(mappings, std::greater(), [](const MappingPtr& mapping) {
    return is_fortran_file(mapping->clause.place.file) ? mapping->bytes : 0;
  });
  for (const MappingPtr& mapping : mappings)
    if (mapping->origin != MappedData::Origin::kDeclaration)
      report_leak(*mapping);
}

}  // namespace tenure::check
