// The entry of a construct: finding or creating mappings, filling them and attaching pointers.

#include "common/base/backoff.h"
#include "common/process/environment.h"
#include "runtime/construct.h"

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

[[gnu::cold, gnu::noinline]] Failure fail_as_overlapping(const Item& item, const Mapping& mapping) {
  return fail("{} overlaps {}, without lying inside it; map the larger of the two first",
              describe(item.name, item.range), describe(mapping));
}

bool attaches_always(MapType type) {
  static const bool is_forced =
      env::flag("LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS").value_or(false);
  return type.any(MapType::kPointerAndObject | MapType::kAlways) || is_forced;
}

}  // namespace

Failure fail_as_absent(const char* name, Range range) {
  return fail("{} has the 'present' modifier, but is not mapped", describe(name, range));
}

Status Construct::enter_data() {
  TENURE_TRY(map_items());
  for (const Item& item : items_) {
    if (!item.type.any(MapType::kReturnAddress))
      continue;
    const DeviceAddress fallback{item.type.any(MapType::kNullIfAbsent) ? 0 : item.object()};
    clauses_.bases[item.clause] =
        as_pointer(TENURE_TRY(counterpart_of_object(item)).value_or(fallback));
  }
  TENURE_TRY(finish_filling());
  return unpin_items();
}

[[gnu::flatten]] Status Construct::map_items() {
  list_items(clauses_, items_);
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
    workspace_.attachments.clear();
    for (size_t index = 0, count = items_.size(); index < count; ++index)
      if (items_[index].type.any(MapType::kPointerAndObject | MapType::kAttach))
        TENURE_TRY(plan_attachment(index));
    for (const Workspace::Attachment& attachment : workspace_.attachments)
      awaits |= items_[attachment.holder].is_awaited;
    TENURE_TRY(write_to_mappings(/*awaited=*/false));
  }

  if (is_filling_)
    TENURE_TRY(publish(/*is_urgent=*/awaits));
  if (!awaits) [[likely]]
    return {};
  for (const Item& item : items_)
    if (item.is_awaited)
      TENURE_TRY(await(*item.mapping));
  return writes ? write_to_mappings(/*awaited=*/true) : Status();
}

inline Status Construct::map_item(Item& item) {
  if (item.range.end < item.range.begin) [[unlikely]]
    return fail("{} has a negative length", describe(item.name, Range::at(item.range.begin)));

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
        (environment_.device().uses_host_memory() && !item.type.any(MapType::kClose))) {
      found.unlock();
      return pass_over(item);
    }

    std::unique_ptr<Mapping> mapping =
        workspace_.mappings.take(item.range, item.object(), Mapping::Kind::kCounted);
    mapping->guarded.pins = 1;
    mapping->guarded.creator = this;
    mapping->guarded.origin = {item.name, source_};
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
    return fail_as_overlapping(item, mapping);

  item.mapping = &mapping;
  ++mapping.guarded.pins;
  if (item.takes_reference())
    add_reference(item, mapping);
  item.is_new = mapping.guarded.creator == this;
  if (!item.is_new) {
    mapping.guarded.is_shared = true;
    item.is_awaited = mapping.stage.load(std::memory_order_acquire) != Stage::kReady;
  }
  if (wants(Info::kMappingExists)) [[unlikely]]
    print_counts(item, "entry");
  found.unlock();

  if (!item.is_new)
    return DataEnvironment::locate(mapping);
  mapping.returns |= item.type.any(MapType::kFrom);
  if (!item.type.any(MapType::kTo) || item.range.empty())
    return {};
  return copy_to_device(mapping, item.range.clipped_to(mapping.host), item.name);
}

inline Status Construct::fill(Item& item) {
  constexpr size_t kLargestAlignment = 16;
  Mapping& mapping = *item.mapping;
  item.is_creator = item.is_new = has_created_ = is_filling_ = true;
  mapping.returns = item.type.any(MapType::kFrom);

  // When only some members of a structure are mapped, they must keep their alignment.
  const bool has_members = &item != &items_.back() && (&item + 1)->type.any(MapType::kMemberOf);
  const size_t padding =
      has_members ? item.range.begin % alignment_of(mapping.base, kLargestAlignment) : 0;
  if (const Status allocated = environment_.allocate(mapping, padding); !allocated) [[unlikely]]
    return fail(allocated.error(), "cannot map {}", describe(item.name, item.range));

  const DeviceAddress device = mapping.translate(item.range.begin);
  TENURE_INFO(kMappingChanged, device_number(),
              "Creating new map entry with HstPtrBase={}, HstPtrBegin={}, TgtPtrBegin={}, Size={}, "
              "Name={}",
              as_pointer(mapping.base), as_pointer(item.range.begin), as_pointer(device),
              item.range.size(), info_name(item.name));
  return item.type.any(MapType::kTo) ? queue_.to_device(device, item.range, item.name) : Status();
}

/// The item's mapping must be locked.
void Construct::print_counts(const Item& item, std::string_view moment) const {
  print_info(device_number(),
             "Mapping exists{} with HstPtrBegin={}, Size={}, DynRefCount={}, HoldRefCount={} "
             "(after {}), Name={}",
             item.type.any(MapType::kImplicit) ? " (implicit)" : "", as_pointer(item.range.begin),
             item.range.size(), format_references(*item.mapping), item.mapping->guarded.holds,
             moment, info_name(item.name));
}

[[gnu::noinline]] Status Construct::pass_over(const Item& item) {
  if (environment_.device().uses_host_memory() && !item.type.any(MapType::kClose))
    return {};
  if (item.type.any(MapType::kPresent))
    return fail_as_absent(item.name, item.range);
  if (item.range.begin != 0)
    TENURE_INFO(kNoCounterpart, device_number(),
                "variable {} does not have a valid device counterpart", info_name(item.name));
  return {};
}

/// A pointer is attached only if it is mapped itself. It gains no reference from that.
[[gnu::noinline]] Status Construct::plan_attachment(size_t index) {
  const Item item = items_[index];
  const bool is_bare = item.type.any(MapType::kAttach);
  const Range pointer{item.base, item.base + (is_bare ? item.range.size() : sizeof(void*))};

  Item holder(pointer.begin, pointer, {}, item.name, item.clause);
  {
    MappingTable::Locked found = table_.find(pointer);
    if (!found || found->is_leaving() || !found->host.contains(pointer))
      return {};
    holder.mapping = &*found;
    ++found->guarded.pins;
    holder.is_new = found->guarded.creator == this;
    holder.is_awaited =
        !holder.is_new && found->stage.load(std::memory_order_acquire) != Stage::kReady;
  }
  items_.push_back(holder);

  std::optional<DeviceAddress> target = TENURE_TRY(counterpart_of_object(item));
  if (!target && !is_bare)
    target = DeviceAddress{environment_.device().uses_host_memory() ? item.object() : 0};
  if (!target)
    return {};
  if (!attaches_always(item.type) && !holder.is_new && !holder.is_awaited) {
    const MappingTable::Locked pointee = table_.find(Range::at(item.range.begin));
    // If another thread is creating the pointee, that thread may not have attached it yet.
    if (!pointee || pointee->guarded.creator == nullptr)
      return {};
  }
  workspace_.attachments.push_back({items_.size() - 1, *target});
  return DataEnvironment::locate(*holder.mapping);
}

Result<std::optional<DeviceAddress>> Construct::counterpart_of_object(const Item& item) {
  if (item.mapping != nullptr)
    return item.mapping->translate(item.object());
  // A later item may have mapped what this one points to.
  const std::optional<DeviceAddress> begin =
      TENURE_TRY(environment_.translate(Range::at(item.range.begin)));
  if (!begin)
    return std::nullopt;
  return *begin + (item.object() - item.range.begin);
}

/// The copies that `always` asks for, then the attachments, which no copy may come after.
[[gnu::noinline]] Status Construct::write_to_mappings(bool awaited) {
  for (const Item& item : items_)
    if (item.type.all(MapType::kAlways | MapType::kTo) && item.mapping != nullptr && !item.is_new &&
        item.is_awaited == awaited && !item.range.empty())
      TENURE_TRY(
          copy_to_device(*item.mapping, item.range.clipped_to(item.mapping->host), item.name));
  for (const Workspace::Attachment& attachment : workspace_.attachments)
    if (items_[attachment.holder].is_awaited == awaited)
      TENURE_TRY(attach(attachment));
  return {};
}

Status Construct::attach(const Workspace::Attachment& attachment) {
  const Item& holder = items_[attachment.holder];
  Mapping& mapping = *holder.mapping;
  MappingTable::Locked locked = table_.lock(mapping);
  if (!mapping.attachments)
    mapping.attachments = std::make_unique<Attachments>();
  mapping.has_attachments.store(true, std::memory_order_relaxed);
  const bool is_changed = mapping.attachments->set(holder.range.begin, attachment.target);
  // A Fortran descriptor is written each time, since its bounds may have changed.
  if (!is_changed && holder.range.size() == sizeof(void*)) {
    locked.unlock();
    for (Backoff backoff; mapping.unwritten_pointers > 0;)
      backoff.pause();
    return {};
  }

  // Other threads see a new mapping only once it is published, and an older one at once.
  const bool is_watched = !holder.is_new && environment_.note_thread();
  if (is_watched)
    ++mapping.unwritten_pointers;
  locked.unlock();
  TENURE_TRY(write_pointer(mapping.translate(holder.range.begin), attachment.target, holder.range));
  if (is_watched) {
    TENURE_TRY(queue_.wait());
    --mapping.unwritten_pointers;
  }
  return {};
}

/// Lets other threads use the mappings that were created here. While no other thread is in sight
/// that can wait for finish_filling(), and saves an event.
Status Construct::publish(bool is_urgent) {
  if (queue_.is_idle())
    return finish_filling();
  if (!environment_.note_thread() && !is_urgent)
    return {};
  return publish_as_queued();
}

[[gnu::noinline]] Status Construct::publish_as_queued() {
  arrival_ = TENURE_TRY(queue_.mark());
  for (const Item& item : items_) {
    if (item.is_creator) {
      item.mapping->arrival = arrival_.get();
      item.mapping->stage.store(Stage::kQueued, std::memory_order_release);
    }
  }
  return {};
}

/// Orders this construct's later work behind the copies of the thread that created `mapping`.
[[gnu::noinline]] Status Construct::await(Mapping& mapping) {
  environment_.note_thread();
  for (Backoff backoff; mapping.stage.load(std::memory_order_acquire) == Stage::kFilling;)
    backoff.pause();
  // Sequentially consistent, like finish_filling(): one of the two sees the other's write.
  ++mapping.arrival_readers;
  const Status followed =
      mapping.stage == Stage::kQueued ? queue_.follow(mapping.arrival) : Status();
  --mapping.arrival_readers;
  return followed;
}

/// Waits for the queue.
Status Construct::finish_filling() {
  TENURE_TRY(queue_.wait());
  if (!std::exchange(is_filling_, false))
    return {};
  for (const Item& item : items_) {
    if (!item.is_creator)
      continue;
    if (!arrival_) {
      item.mapping->stage.store(Stage::kReady, std::memory_order_release);
      continue;
    }
    item.mapping->stage = Stage::kReady;
    for (Backoff backoff; item.mapping->arrival_readers > 0;)
      backoff.pause();
  }
  return {};
}

}  // namespace tenure::runtime
