// The exit of a construct: dropping references, copying back and removing mappings.

#include "runtime/construct.h"

namespace tenure::runtime {

Status Construct::exit_data() {
  list_items(clauses_, items_);
  for (Item& item : items_) {
    if (item.type.any(MapType::kAttach))
      continue;
    const MappingTable::Locked found = table_.find(item.range);
    if (found && !found->is_leaving() &&
        (item.range.empty() || item.type.any(MapType::kImplicit) ||
         found->host.contains(item.range))) {
      item.mapping = &*found;
      item.is_referenced = item.takes_reference();
      ++found->guarded.pins;
    } else if (item.type.any(MapType::kPresent) && !environment_.device().uses_host_memory()) {
      return fail_as_absent(item.name, item.range);
    }
  }
  return unmap_items();
}

/// Queues the copies that are certain behind a kernel that is still running, which saves a wait.
/// A reference that others share must outlast the kernel, or one of them might copy back too soon.
Status Construct::copy_back_early() {
  for (const Item& item : items_) {
    if (item.is_creator && item.mapping->returns) {
      const MappingTable::Locked mapping = table_.lock(*item.mapping);
      if (!mapping->guarded.is_shared && !mapping->is_leaving())
        mapping->remover.store(this, std::memory_order_relaxed);
    }
  }
  return copy_back();
}

/// The queue must have no kernel left.
[[gnu::flatten]] Status Construct::unmap_items() {
  // Every reference goes before any copy: data come back if the whole construct ends their mapping.
  bool is_any_pinned = false;
  for (Item& item : items_) {
    if (item.mapping == nullptr)
      continue;
    const MappingTable::Locked mapping = table_.lock(*item.mapping);
    drop_reference(item, *mapping);
    const bool may_copy = item.type.any(MapType::kFrom) &&
                          (item.type.any(MapType::kAlways) || mapping->guarded.pins > 1);
    if (mapping->is_leaving() || may_copy) {
      is_any_pinned = true;
    } else {
      --mapping->guarded.pins;
      item.mapping = nullptr;
    }
  }
  if (!is_any_pinned)
    return finish_copies();
  TENURE_TRY(copy_back());
  TENURE_TRY(finish_copies());
  return unpin_items();
}

inline void Construct::drop_reference(Item& item, Mapping& mapping) {
  Mapping::Guarded& state = mapping.guarded;
  if (item.is_creator)
    state.creator = nullptr;
  if (!item.is_referenced && !item.type.any(MapType::kDelete))
    return;

  if (item.type.any(MapType::kHold))
    state.holds -= static_cast<uint32_t>(state.holds > 0 && item.is_referenced);
  else if (item.type.any(MapType::kDelete))
    state.references = 0;
  else
    state.references -= static_cast<uint64_t>(state.references > 0);

  if (mapping.kind == Mapping::Kind::kCounted && state.references == 0 && state.holds == 0 &&
      !mapping.is_leaving())
    mapping.remover.store(this, std::memory_order_relaxed);
  if (wants(Info::kMappingExists)) [[unlikely]]
    print_counts(item, "exit");
}

Status Construct::copy_back() {
  for (Item& item : items_) {
    if (item.mapping == nullptr || !item.type.any(MapType::kFrom) || item.is_copied_back ||
        item.range.empty())
      continue;
    if (!item.mapping->is_removed_by(this) && !item.type.any(MapType::kAlways))
      continue;
    item.is_copied_back = true;
    TENURE_TRY(DataEnvironment::locate(*item.mapping));
    TENURE_TRY(copy_to_host(*item.mapping, item.range.clipped_to(item.mapping->host), item.name));
  }
  return {};
}

Status Construct::unpin_items() {
  for (const Item& item : items_) {
    if (item.mapping == nullptr)
      continue;
    Mapping& mapping = *item.mapping;
    // Only its remover unlists a mapping, so the remover may ask without the lock.
    const bool unlists = mapping.is_removed_by(this) && mapping.guarded.is_listed;
    MappingTable::Locked locked = unlists ? table_.unlist(mapping) : table_.lock(mapping);
    if (item.is_creator)
      mapping.guarded.creator = nullptr;
    TENURE_TRY(environment_.unpin(std::move(locked), workspace_.mappings));
  }
  return {};
}

}  // namespace tenure::runtime
