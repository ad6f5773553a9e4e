// Copies and frees go from the last item to the first, as tools know it from LLVM's runtime.

#include <ranges>

#include "runtime/mapping/steps.h"

namespace tenure::runtime {
namespace {

/// The mapping, which is locked, may outlive the construct's library.
void let_go_as_creator(Execution& run, Mapping& mapping) {
  const auto lasting = [&](const char* text) {
    const auto copy = [&] { return Result<const char*>(preserve(text)); };
    return text != nullptr
               ? *run.workspace->texts.find(host_address(text), 0, Registry::generation(), copy)
               : nullptr;
  };
  mapping.outlive_creator({lasting(mapping.origin().name), lasting(mapping.origin().construct)});
}

/// Drops the item's reference. It keeps the pin only if there may be more to do.
void leave(Execution& run, Item& item) {
  const MappingTable::Locked mapping = MappingTable::lock(*item.mapping);
  if (item.is_referenced || item.type.any(MapType::kDelete)) {
    mapping->drop_reference(item.type, item.is_referenced, run.id());
    if (run.observation) [[unlikely]]
      tell_of_change(run, Change::kLeft, item);
  }
  if (item.is_creator && !mapping->is_removed_by(run.id()))
    let_go_as_creator(run, *mapping);
  // Another construct may have changed it since.
  if (mapping->is_shared() && item.is_new())
    item.fetched = nullptr;
  const bool may_copy = item.type.any(MapType::kFrom) &&
                        (item.type.any(MapType::kAlways) || mapping->has_other_pins());
  if (!mapping->is_leaving() && !may_copy) {
    std::ignore = mapping->unpin();  // It is listed.
    item.mapping = nullptr;
  }
}

}  // namespace

Status find_items(Execution& run) {
  TENURE_TRY(list_items(run));
  for (Item& item : run.items) {
    if (item.type.any(MapType::kAttach))
      continue;
    const MappingTable::Locked found = run.environment.table().find(item.range);
    if (found && !found->is_leaving() && item.fits(*found)) {
      item.mapping = &*found;
      item.is_referenced = item.takes_reference();
      found->pin();
    } else if (item.type.any(MapType::kPresent) && !run.environment.uses_host_memory()) {
      return fail_as_absent(item);
    }
  }
  if (run.observation) [[unlikely]]
    tell_of_items(run);
  return {};
}

Status unmap_items(Execution& run) {
  // Every reference goes before any copy: data come back if the whole construct ends their mapping.
  for (Item& item : run.items)
    if (item.mapping != nullptr)
      leave(run, item);
  for (const Item& item : std::views::reverse(run.items))
    if (item.moves(MapType::kFrom) &&
        (item.mapping->is_removed_by(run.id()) || item.type.any(MapType::kAlways)))
      TENURE_TRY(copy_to_host(run, item));
  return {};
}

Status unpin_items(Execution& run) {
  for (const Item& item : std::views::reverse(run.items)) {
    if (item.mapping == nullptr)
      continue;
    MappingTable::Locked mapping = MappingTable::lock(*item.mapping);
    if (mapping->is_removed_by(run.id()))
      MappingTable::unlist(mapping);
    else if (item.is_creator && mapping->creator() == run.id())
      let_go_as_creator(run, *mapping);
    if (!mapping->unpin())
      continue;
    mapping.unlock();
    std::unique_ptr<Mapping> last(item.mapping);
    TENURE_TRY(run.environment.destroy(*last, item.type, run.work));
    run.workspace->keep_mapping(std::move(last));
  }
  return {};
}

}  // namespace tenure::runtime
