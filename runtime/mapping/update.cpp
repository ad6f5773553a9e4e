#include "runtime/mapping/steps.h"
#include "runtime/mapping/strided_section.h"

namespace tenure::runtime {
namespace {

Status update_range(Execution& run, Item& item) {
  if (!item.type.any(MapType::kTo | MapType::kFrom))
    return {};
  if (item.range.end < item.range.begin) [[unlikely]]
    return fail_as_negative(item);
  if (run.observation) [[unlikely]]
    cut_to_host_block(run.request, item);
  MappingTable::Locked found = run.environment.table().find(item.range);
  if (!found || found->is_leaving() ||
      !(item.range.empty() || found->host().contains(item.range))) {
    found.unlock();
    return run.environment.uses_host_memory() ? Status() : pass_over_absent(run, item);
  }
  if (item.range.empty() || found->is_in_place())
    return {};

  const bool is_upload = item.type.any(MapType::kTo);
  if (found->is_filled() && found->is_located() && !found->has_attachments()) [[likely]] {
    // The record is not needed again, so it takes no pin.
    const DeviceAddress device = found->translate(item.range.begin);
    found.unlock();
    return is_upload ? run.work.upload(device, item.range, {item.name, true})
                     : run.work.download(item.range, device, {item.name, true});
  }
  found->pin();
  found.unlock();
  item.mapping = &*found;
  run.items.push_back(item);
  TENURE_TRY(DataEnvironment::locate(*item.mapping));
  TENURE_TRY(await_fill(run, *item.mapping));
  return is_upload ? copy_to_device(run, item) : copy_to_host(run, item);
}

/// Its mapper, if it has one, names the parts to copy.
Status update_item(Execution& run, Item&& item) {
  const Mapper mapper = run.request.clauses.mapper(item.clause);
  if (mapper == nullptr) [[likely]]
    return update_range(run, item);
  std::vector<Item> parts;
  MapperComponents::expand(mapper, item, parts);
  for (Item& part : parts)
    TENURE_TRY(update_range(run, part));
  return {};
}

Status update_strided(Execution& run, const Item& whole) {
  const MapType type{whole.type.bits & ~MapType::kStrided};
  const StridedSection section = TENURE_TRY(StridedSection::of(run, whole));
  Item span{whole.object(), section.span(), {}, whole.name, whole.clause};
  cut_to_host_block(run.request, span);
  return section.for_each_run([&](Range bytes) -> Status {
    if (!span.range.contains(bytes))
      return {};
    return update_item(run, {bytes.begin, bytes, type, whole.name, whole.clause});
  });
}

}  // namespace

Status update_items(Execution& run) {
  const Clauses& clauses = run.request.clauses;
  // Whatever is refused is refused before anything is copied.
  for (uint32_t clause = 0; clause < clauses.count; ++clause) {
    if (StridedSection::may_be(clauses, clause)) [[unlikely]]
      TENURE_TRY(StridedSection::of(run, Item(clauses, clause)));
    else if (clauses.sizes[clause] < 0 && clauses.type(clause).any(MapType::kTo | MapType::kFrom))
      return fail_as_negative(Item(clauses, clause));
  }
  for (uint32_t clause = 0; clause < clauses.count; ++clause)
    TENURE_TRY(StridedSection::may_be(clauses, clause) ? update_strided(run, Item(clauses, clause))
                                                       : update_item(run, Item(clauses, clause)));
  return {};
}

}  // namespace tenure::runtime
