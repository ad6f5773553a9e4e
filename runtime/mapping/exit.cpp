// The exit of a construct: dropping references, copying back and removing mappings. Copies and
// frees go from the last item to the first, as tools know it from LLVM's runtime.

#include <ranges>

#include "runtime/mapping/construct.h"

namespace tenure::runtime {

[[gnu::noinline, gnu::flatten]] Status Construct::exit_data() {
  list_own_items();
  for (Item& item : items_) {
    if (item.type.any(MapType::kAttach))
      continue;
    if (item.range.end < item.range.begin) [[unlikely]]
      return fail_as_negative(item.name, item.range);
    const MappingTable::Locked found = table_.find(item.range);
    if (found && !found->is_leaving() &&
        (item.range.empty() || item.type.any(MapType::kImplicit) ||
         found->host.contains(item.range))) {
      item.mapping = &*found;
      item.is_referenced = item.takes_reference();
      ++found->guarded.pins;
    } else if (item.type.any(MapType::kPresent) && !environment_.uses_host_memory()) {
      return fail_as_absent(item.name, item.range);
    }
  }
  if (observation_) [[unlikely]]
    tell_of_items();
  return {};
}

[[gnu::noinline, gnu::flatten]] Status Construct::conclude_work() {
  TENURE_TRY(finish_filling());
  const bool exits =
      request_.kind == Request::Kind::kTarget || request_.kind == Request::Kind::kExitData;
  if (exits)
    TENURE_TRY(unmap_items());
  TENURE_TRY(finish_copies());
  TENURE_TRY(unpin_items());
  for (auto& memory = workspace_->private_memory; !memory.empty(); memory.pop_back())
    TENURE_TRY(work_.free(memory.back()));
  return {};
}

/// Queues small copies behind the kernel, which saves a wait. Whether the region will end a mapping
/// is not known until the kernel has finished, so they stop short of the program's memory.
[[gnu::noinline]] Status Construct::fetch_ahead() {
  constexpr size_t kLargest = size_t{16} << 10;
  for (Item& item : items_) {
    if (!item.type.any(MapType::kFrom) || item.mapping == nullptr || item.range.empty() ||
        !(item.is_new || item.type.any(MapType::kAlways)))
      continue;
    const Range range = item.range.clipped_to(item.mapping->host);
    if (range.size() > kLargest || work_.device().is_beyond_host(as_pointer(range.begin)))
      continue;
    std::byte* const staged = workspace_->stage(range.size());
    item.fetched = staged;
    const DeviceAddress device = item.mapping->translate(range.begin);
    TENURE_TRY(work_.download(range, device, {}, [&](Stream& stream) {
      return stream.download({staged, range.size()}, device);
    }));
  }
  return {};
}

/// No kernel of this construct is left.
Status Construct::unmap_items() {
  // Every reference goes before any copy: data come back if the whole construct ends their mapping.
  bool copies = false;
  for (Item& item : items_) {
    if (item.mapping == nullptr)
      continue;
    const MappingTable::Locked mapping = MappingTable::lock(*item.mapping);
    drop_reference(item, *mapping);
    // Another construct may have changed it since.
    if (mapping->guarded.is_shared && item.is_new)
      item.fetched = nullptr;
    const bool may_copy = item.type.any(MapType::kFrom) &&
                          (item.type.any(MapType::kAlways) || mapping->guarded.pins > 1);
    if (mapping->is_leaving() || may_copy) {
      copies |= item.type.any(MapType::kFrom);
    } else {
      --mapping->guarded.pins;
      item.mapping = nullptr;
    }
  }
  return copies ? copy_back() : Status();
}

inline void Construct::drop_reference(Item& item, Mapping& mapping) {
  Mapping::Guarded& state = mapping.guarded;
  if (item.is_referenced || item.type.any(MapType::kDelete)) {
    if (item.type.any(MapType::kHold))
      state.holds -= static_cast<uint32_t>(state.holds > 0 && item.is_referenced);
    else if (item.type.any(MapType::kDelete))
      state.references = 0;
    else
      state.references -= static_cast<uint64_t>(state.references > 0);

    if (mapping.kind == Mapping::Kind::kCounted && state.references == 0 && state.holds == 0 &&
        !mapping.is_leaving())
      mapping.remover.store(this, std::memory_order_relaxed);
    if (observation_) [[unlikely]]
      tell(Change::kLeft, item);
  }
  if (item.is_creator && !mapping.is_removed_by(this))
    let_go_as_creator(mapping);
}

/// The mapping, which is locked, may outlive the construct's library.
[[gnu::noinline]] void Construct::let_go_as_creator(Mapping& mapping) {
  mapping.guarded.creator = nullptr;
  for (const char** text : {&mapping.guarded.origin.name, &mapping.guarded.origin.construct}) {
    if (*text == nullptr)
      continue;
    const char* const* copy =
        workspace_->texts.find(host_address(*text), 0, Registry::generation());
    *text =
        *(copy != nullptr ? copy : workspace_->texts.add(host_address(*text), 0, preserve(*text)));
  }
}

Status Construct::copy_back() {
  for (const Item& item : std::views::reverse(items_)) {
    if (item.mapping == nullptr || !item.type.any(MapType::kFrom) || item.range.empty() ||
        !(item.mapping->is_removed_by(this) || item.type.any(MapType::kAlways)))
      continue;
    const Range range = item.range.clipped_to(item.mapping->host);
    if (item.fetched != nullptr) {
      land({item.mapping, range, item.fetched});
    } else {
      TENURE_TRY(DataEnvironment::locate(*item.mapping));
      TENURE_TRY(copy_to_host(*item.mapping, range, item.name));
    }
  }
  return {};
}

Status Construct::finish_copies() {
  TENURE_TRY(work_.wait());
  for (const Workspace::Landing& landing : workspace_->landings)
    land(landing);
  workspace_->landings.clear();
  return {};
}

Status Construct::unpin_items() {
  for (const Item& item : std::views::reverse(items_)) {
    if (item.mapping == nullptr)
      continue;
    MappingTable::Locked mapping = MappingTable::lock(*item.mapping);
    if (mapping->is_removed_by(this)) {
      if (mapping->guarded.is_listed)
        MappingTable::unlist(mapping);
    } else if (item.is_creator && mapping->guarded.creator == this) {
      let_go_as_creator(*mapping);
    }
    if (std::unique_ptr<Mapping> last = DataEnvironment::unpin(std::move(mapping))) {
      TENURE_TRY(environment_.destroy(*last, item.type, work_));
      workspace_->mappings.give(std::move(last));
    }
  }
  return {};
}

}  // namespace tenure::runtime
