// `target update`.

#include "runtime/mapping/construct.h"
#include "runtime/mapping/strided_section.h"

namespace tenure::runtime {

Status Construct::update() {
  const Active active(*this);
  TENURE_TRY(check_updates());
  for (uint32_t clause = 0; clause < clauses_.count; ++clause) {
    const MapType type = clauses_.type(clause);
    if (type.any(MapType::kStrided)) [[unlikely]]
      TENURE_TRY(update_strided(clause));
    else if (clauses_.mapper(clause) != nullptr) [[unlikely]]
      TENURE_TRY(update_parts(Item(clauses_, clause)));
    else
      TENURE_TRY(update_range(Range::of(clauses_.begins[clause], clauses_.sizes[clause]), type,
                              clauses_.name(clause)));
  }
  return {};
}

/// Whatever is refused is refused before anything is copied.
inline Status Construct::check_updates() const {
  for (uint32_t clause = 0; clause < clauses_.count; ++clause) {
    if (clauses_.sizes[clause] < 0) [[unlikely]]
      return fail_as_negative(clauses_.name(clause), Item(clauses_, clause).range);
    if (clauses_.type(clause).any(MapType::kStrided)) [[unlikely]]
      TENURE_TRY(StridedSection::of(clauses_, clause));
    else if (const char* name = clauses_.name(clause))
      TENURE_TRY(StridedSection::check_contiguous(name));
  }
  return {};
}

[[gnu::noinline]] Status Construct::update_strided(uint32_t clause) {
  const MapType type{clauses_.type(clause).bits & ~MapType::kStrided};
  const char* const name = clauses_.name(clause);
  const auto copy = [&](Range run) {
    return clauses_.mapper(clause) != nullptr ? update_parts({run.begin, run, type, name, clause})
                                              : update_range(run, type, name);
  };
  return TENURE_TRY(StridedSection::of(clauses_, clause)).for_each_run(copy);
}

[[gnu::noinline]] Status Construct::update_parts(const Item& whole) {
  std::vector<Item> parts;
  MapperComponents::expand(clauses_.mapper(whole.clause), whole, parts);
  for (const Item& part : parts)
    TENURE_TRY(update_range(part.range, part.type, part.name));
  return {};
}

Status Construct::update_range(Range range, MapType type, const char* name) {
  if (!type.any(MapType::kTo | MapType::kFrom))
    return {};
  if (range.end < range.begin) [[unlikely]]
    return fail_as_negative(name, range);
  if (observation_) [[unlikely]]
    range = cut_to_host_block(range, name);
  MappingTable::Locked found = table_.find(range);
  if (!found || found->is_leaving() || !(range.empty() || found->host.contains(range))) {
    found.unlock();
    if (environment_.uses_host_memory())
      return {};
    if (type.any(MapType::kPresent))
      return fail_as_absent(name, range);
    if (observation_)
      tell(Change::kAbsent, {range.begin, range, type, name, 0});
    return {};
  }
  if (range.empty())
    return {};

  Mapping& mapping = *found;
  if (mapping.stage.load(std::memory_order_acquire) == Mapping::Stage::kReady &&
      mapping.device.load(std::memory_order_acquire) != DeviceAddress() &&
      !mapping.has_attachments.load(std::memory_order_relaxed)) [[likely]] {
    // The record is not needed again, so it takes no pin.
    const DeviceAddress device = mapping.translate(range.begin);
    found.unlock();
    return type.any(MapType::kTo) ? work_.upload(device, range, {name, true})
                                  : work_.download(range, device, {name, true});
  }

  ++mapping.guarded.pins;
  found.unlock();
  items_.emplace_back(range.begin, range, type, name, 0).mapping = &mapping;
  TENURE_TRY(DataEnvironment::locate(mapping));
  TENURE_TRY(await(mapping));
  return type.any(MapType::kTo) ? copy_to_device(mapping, range, name)
                                : copy_to_host(mapping, range, name);
}

}  // namespace tenure::runtime
