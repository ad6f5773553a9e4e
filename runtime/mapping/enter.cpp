// The entry of a construct: finding or creating mappings, filling them, and letting other threads
// in.

#include "common/base/backoff.h"
#include "common/base/source_text.h"
#include "common/events/findings.h"
#include "runtime/mapping/construct.h"

namespace tenure::runtime {
namespace {

using Stage = Mapping::Stage;

void add_reference(Item& item, Mapping& mapping) {
  item.is_referenced = true;
  if (item.type.any(MapType::kHold))
    ++mapping.guarded.holds;
  else
    ++mapping.guarded.references;
}

[[gnu::cold, gnu::noinline]] Failure fail_as_overlapping(const Request& request, const Item& item,
                                                         const Mapping& mapping) {
  const std::string what =
      fmt::format("{} overlaps {}, without lying inside it; map the larger of the two first",
                  describe_item(item.name, item.range), describe(mapping));
  findings::record({FindingKind::kOutOfBounds, what}, request.describe(),
                   location_of(request.source()));
  return fail("{}", what);
}

}  // namespace

[[gnu::noinline]] Failure fail_as_absent(const char* name, Range range) {
  return fail("{} has the 'present' modifier, but is not mapped", describe_item(name, range));
}

[[gnu::noinline]] Failure fail_as_negative(const char* name, Range range) {
  return fail("{} has a negative length", describe_item(name, Range::at(range.begin)));
}

[[gnu::noinline]] Status Construct::enter_data() {
  const Active active(*this);
  TENURE_TRY(map_items());
  for (const Item& item : items_) {
    if (!item.type.any(MapType::kReturnAddress))
      continue;
    const DeviceAddress fallback(item.type.any(MapType::kNullIfAbsent) ? 0 : item.object());
    clauses_.bases[item.clause] =
        TENURE_TRY(counterpart_of_object(item)).value_or(fallback).pointer();
  }
  return {};
}

[[gnu::noinline, gnu::flatten]] Status Construct::map_items() {
  list_own_items();
  uint64_t types = 0;
  bool awaits = false;
  for (Item& item : items_) {
    types |= item.type.bits;
    if (!item.type.any(MapType::kAttach))
      TENURE_TRY(map_item(item));
    awaits |= item.is_awaited;
  }

  const bool writes =
      MapType{types}.any(MapType::kPointerAndObject | MapType::kAttach | MapType::kAlways);
  if (writes) {
    workspace_->attachments.clear();
    for (size_t index = 0, count = items_.size(); index < count; ++index)
      if (items_[index].type.any(MapType::kPointerAndObject | MapType::kAttach))
        TENURE_TRY(plan_attachment(index));
    for (const Workspace::Attachment& attachment : workspace_->attachments)
      awaits |= items_[attachment.holder].is_awaited;
    TENURE_TRY(write_to_mappings(/*awaited=*/false));
  }

  if (is_filling_)
    TENURE_TRY(publish(/*is_urgent=*/awaits));
  if (awaits) [[unlikely]] {
    for (const Item& item : items_)
      if (item.is_awaited)
        TENURE_TRY(await(*item.mapping));
    if (writes)
      TENURE_TRY(write_to_mappings(/*awaited=*/true));
  }
  if (observation_) [[unlikely]]
    tell_of_items();
  return {};
}

inline Status Construct::map_item(Item& item) {
  if (item.range.end < item.range.begin) [[unlikely]]
    return fail_as_negative(item.name, item.range);

  for (Backoff backoff;; backoff.pause()) {
    MappingTable::Locked found = table_.find(item.range);
    if (found) {
      if (found->is_leaving()) [[unlikely]] {
        found.unlock();
        continue;
      }
      return join(item, std::move(found));
    }
    if (item.range.empty() || item.type.any(MapType::kPresent) ||
        (environment_.uses_host_memory() && !item.type.any(MapType::kClose))) {
      found.unlock();
      return pass_over(item);
    }

    std::unique_ptr<Mapping> mapping =
        workspace_->mappings.take(item.range, item.object(), Mapping::Kind::kCounted);
    mapping->guarded.pins = 1;
    mapping->guarded.creator = this;
    mapping->guarded.origin = {item.name, request_.source()};
    add_reference(item, *mapping);
    item.mapping = mapping.get();
    if (table_.insert(std::move(found), mapping)) [[likely]]
      return fill(item);
    item.is_referenced = false;
  }
}

inline Status Construct::join(Item& item, MappingTable::Locked found) {
  Mapping& mapping = *found;
  // An implicit map settles for the part that is there.
  if (!item.type.any(MapType::kImplicit) && !item.range.empty() &&
      !mapping.host.contains(item.range)) [[unlikely]]
    return fail_as_overlapping(request_, item, mapping);

  item.mapping = &mapping;
  ++mapping.guarded.pins;
  if (item.takes_reference())
    add_reference(item, mapping);
  item.is_new = mapping.guarded.creator == this;
  if (!item.is_new) {
    mapping.guarded.is_shared = true;
    item.is_awaited = mapping.stage.load(std::memory_order_acquire) != Stage::kReady;
  }
  if (observation_) [[unlikely]]
    tell(Change::kJoined, item);
  found.unlock();

  if (!item.is_new)
    return DataEnvironment::locate(mapping);
  if (!item.type.any(MapType::kTo) || item.range.empty())
    return {};
  return copy_to_device(mapping, item.range.clipped_to(mapping.host), item.name);
}

inline Status Construct::fill(Item& item) {
  Mapping& mapping = *item.mapping;
  item.is_creator = item.is_new = has_created_ = is_filling_ = true;

  Placement placement = work_.device().placement_like(mapping.base, item.range.begin);
  // Even under guards, members that are mapped without the rest of their structure stay aligned.
  if (placement.modulus == 1 && &item != &items_.back() &&
      (&item + 1)->type.any(MapType::kMemberOf)) {
    placement.modulus = alignment_of(mapping.base, alignof(std::max_align_t));
    placement.remainder = item.range.begin % placement.modulus;
  }
  if (const Status allocated = environment_.allocate(mapping, placement, item.name, work_);
      !allocated) [[unlikely]]
    return fail(allocated.error(), "cannot map {}", describe_item(item.name, item.range));

  if (observation_) [[unlikely]]
    tell(Change::kCreated, item);
  if (!item.type.any(MapType::kTo))
    return {};
  return work_.upload(mapping.translate(item.range.begin), item.range, {item.name, true});
}

[[gnu::noinline]] Status Construct::pass_over(const Item& item) {
  if (environment_.uses_host_memory() && !item.type.any(MapType::kClose))
    return {};
  if (item.type.any(MapType::kPresent))
    return fail_as_absent(item.name, item.range);
  if (observation_ && item.range.begin != 0)
    tell(Change::kAbsent, item);
  return {};
}

[[gnu::noinline]] Result<std::optional<DeviceAddress>> Construct::counterpart_of_object(
    const Item& item) {
  if (item.mapping != nullptr)
    return item.mapping->translate(item.object());
  // A later item may have mapped what this one points to.
  const std::optional<DeviceAddress> begin =
      TENURE_TRY(environment_.translate(Range::at(item.range.begin)));
  if (!begin)
    return std::nullopt;
  return *begin + (item.object() - item.range.begin);
}

/// Lets other threads use the mappings that were created here, as soon as they are filled. If
/// nothing else comes before the wait for that, they can wait with it, which saves an event.
Status Construct::publish(bool is_urgent) {
  if (work_.is_idle())
    return finish_filling();
  if (is_urgent || request_.is_nowait || request_.kind == Request::Kind::kTarget)
    return publish_as_queued();
  return {};
}

[[gnu::noinline]] Status Construct::publish_as_queued() {
  arrival_ = TENURE_TRY(work_.record());
  for (const Item& item : items_) {
    if (item.is_creator) {
      item.mapping->arrival = arrival_;
      item.mapping->stage.store(Stage::kQueued, std::memory_order_release);
    }
  }
  return {};
}

/// Orders this construct's later work behind the copies of the thread that created `mapping`.
[[gnu::noinline]] Status Construct::await(Mapping& mapping) {
  for (Backoff backoff; mapping.stage.load(std::memory_order_acquire) == Stage::kFilling;)
    backoff.pause();
  // Sequentially consistent, like finish_filling(): one of the two sees the other's write.
  ++mapping.arrival_readers;
  const Status followed =
      mapping.stage == Stage::kQueued ? work_.follow(*mapping.arrival) : Status();
  --mapping.arrival_readers;
  return followed;
}

/// Waits for the device.
Status Construct::finish_filling() {
  TENURE_TRY(work_.wait());
  if (!std::exchange(is_filling_, false))
    return {};
  for (const Item& item : items_) {
    if (!item.is_creator)
      continue;
    if (arrival_ == nullptr) {
      item.mapping->stage.store(Stage::kReady, std::memory_order_release);
      continue;
    }
    item.mapping->stage = Stage::kReady;
    for (Backoff backoff; item.mapping->arrival_readers > 0;)
      backoff.pause();
  }
  if (arrival_ != nullptr)
    work_.device().release(*std::exchange(arrival_, nullptr));
  return {};
}

}  // namespace tenure::runtime
