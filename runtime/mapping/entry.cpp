#include "check/data/host_observer.h"
#include "common/base/source_text.h"
#include "common/events/findings.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

[[gnu::noinline]] Failure fail_as_overlapping(const Request& request, const Item& item,
                                              const Mapping& mapping) {
  const std::string what =
      fmt::format("{} overlaps {}, without lying inside it; map the larger of the two first",
                  describe_item(item.name, item.range), describe(mapping));
  if (check::host_observer == nullptr ||
      !check::host_observer->report_outlived_mappings(mapping.host()))
    findings::record({FindingKind::kOutOfBounds, what}, request.describe(),
                     location_of(request.source()));
  return fail("{}", what);
}

/// Under unified memory only `close` asks for a copy. It gets none if kernels reach the item
/// through a pointer that is mapped in place, since that cannot be attached, and the copy would go
/// unused.
bool stays_in_place(Execution& run, const Item& item) {
  if (!run.environment.uses_host_memory())
    return false;
  return !item.type.any(MapType::kClose) || std::ranges::any_of(run.items, [&](const Item& other) {
    if (!other.is_attaching() || other.range.begin != item.range.begin)
      return false;
    const MappingTable::Locked holder = run.environment.table().find({other.base, other.base + 1});
    return holder && holder->is_in_place();
  });
}

Status join(Execution& run, Item& item, MappingTable::Locked found) {
  Mapping& mapping = *found;
  // The host's storage is one, however the program cuts it.
  if (!item.fits(mapping)) [[unlikely]]
    return mapping.is_in_place() ? Status() : fail_as_overlapping(run.request, item, mapping);

  item.mapping = &mapping;
  item.standing = mapping.join(run.id());
  item.is_referenced = item.takes_reference();
  if (item.is_referenced)
    mapping.add_reference(item.type);
  if (run.observation) [[unlikely]]
    tell_of_change(run, Change::kJoined, item);
  found.unlock();

  if (!item.is_new())
    return DataEnvironment::locate(mapping);
  return item.moves(MapType::kTo) ? copy_to_device(run, item) : Status();
}

/// Gives a mapping that `item` has just created its memory and its contents.
Status fill(Execution& run, Item& item, Mapping& mapping) {
  item.mapping = &mapping;
  item.standing = Mapping::Standing::kNew;
  item.is_creator = item.is_referenced = run.has_created = run.is_filling = true;
  if (mapping.is_in_place()) {
    mapping.locate_at(DeviceAddress(item.range.begin));
    return {};
  }

  Placement placement = run.work.device().placement_like(mapping.base(), item.range.begin);
  // Even under guards, members that are mapped without the rest of their structure stay aligned.
  if (placement.modulus == 1 && &item != &run.items.back() &&
      (&item + 1)->type.any(MapType::kMemberOf)) {
    placement.modulus = alignment_of(mapping.base(), alignof(std::max_align_t));
    placement.remainder = item.range.begin % placement.modulus;
  }
  if (const Status done = run.environment.allocate(mapping, placement, item.name, run.work); !done)
    return fail(done.error(), "cannot map {}", describe_item(item.name, item.range));
  if (run.observation) [[unlikely]]
    tell_of_change(run, Change::kCreated, item);
  if (!item.type.any(MapType::kTo))
    return {};
  return run.work.upload(mapping.device(), item.range, {item.name, true});
}

Status map_item(Execution& run, Item& item) {
  MappingTable& table = run.environment.table();
  const bool is_in_place = stays_in_place(run, item);
  for (Backoff backoff;; backoff.pause()) {
    MappingTable::Locked found = table.find(item.range);
    if (found && found->is_leaving()) [[unlikely]]
      continue;
    if (found)
      return join(run, item, std::move(found));
    if (item.range.empty() || item.type.any(MapType::kPresent) ||
        (is_in_place && item.range.begin == 0)) {
      found.unlock();
      return is_in_place ? Status() : pass_over_absent(run, item);
    }

    std::unique_ptr<Mapping> owner = run.workspace->take_mapping();
    Mapping& mapping = *owner;
    mapping.create(is_in_place ? Mapping::Kind::kInPlace : Mapping::Kind::kCopy, item.range,
                   item.object(), {item.name, run.request.source()}, run.id());
    mapping.add_reference(item.type);
    if (table.insert(std::move(found), owner)) [[likely]]
      return fill(run, item, mapping);
  }
}

/// The copies that `always` asks for, then the attachments, which no copy may come after. It writes
/// to the mappings that were awaited, or to the others.
Status write_to_mappings(Execution& run, bool awaited) {
  for (const Item& item : run.items)
    if (item.type.any(MapType::kAlways) && item.moves(MapType::kTo) && !item.is_new() &&
        item.is_awaited() == awaited)
      TENURE_TRY(copy_to_device(run, item));
  return attach_pointers(run, awaited);
}

/// Lets other threads use the mappings that were created here, as soon as they are filled. If
/// nothing else comes before the wait for that, they can wait with it, which saves an event.
Status publish(Execution& run, bool is_urgent) {
  if (run.work.is_idle())
    return finish_filling(run);
  if (!is_urgent && !run.request.is_nowait && run.request.kind != Request::Kind::kTarget)
    return {};
  run.arrival = TENURE_TRY(run.work.record());
  for (const Item& item : run.items)
    if (item.is_creator)
      item.mapping->announce_fill(*run.arrival);
  return {};
}

}  // namespace

[[gnu::noinline, gnu::flatten]] Status map_items(Execution& run) {
  TENURE_TRY(list_items(run));
  bool writes = false;
  bool awaits = false;
  for (Item& item : run.items) {
    if (!item.type.any(MapType::kAttach))
      TENURE_TRY(map_item(run, item));
    writes |= item.is_attaching() || item.type.any(MapType::kAlways);
    awaits |= item.is_awaited();
  }
  if (writes) {
    TENURE_TRY(plan_attachments(run));
    TENURE_TRY(write_to_mappings(run, /*awaited=*/false));
    awaits = std::ranges::any_of(run.items, &Item::is_awaited);
  }

  if (run.is_filling)
    TENURE_TRY(publish(run, /*is_urgent=*/awaits));
  if (awaits) [[unlikely]] {
    for (const Item& item : run.items)
      if (item.is_awaited())
        TENURE_TRY(await_fill(run, *item.mapping));
    if (writes)
      TENURE_TRY(write_to_mappings(run, /*awaited=*/true));
  }
  if (run.observation) [[unlikely]]
    tell_of_items(run);
  return {};
}

Status await_fill(Execution& run, Mapping& mapping) {
  return mapping.await_fill([&](Event& arrival) { return run.work.follow(arrival); });
}

Status finish_filling(Execution& run) {
  TENURE_TRY(run.work.wait());
  if (!std::exchange(run.is_filling, false))
    return {};
  for (const Item& item : run.items)
    if (item.is_creator)
      item.mapping->finish_fill();
  if (run.arrival != nullptr)
    run.work.device().release(*std::exchange(run.arrival, nullptr));
  return {};
}

}  // namespace tenure::runtime
