// Copies between a mapping's two sides, which leave attached pointers as they are on each.

#include <cstring>
#include <span>

#include "runtime/construct.h"

namespace tenure::runtime {
namespace {

/// Calls `visit` for each run of `run_bytes` that `dimensions` select.
template <class Visit>
Status for_each_run(HostAddress start, std::span<const Dimension> dimensions, size_t run_bytes,
                    Visit& visit) {
  if (dimensions.empty())
    return visit(Range{start, start + run_bytes});
  for (uint64_t index = 0; index < dimensions.front().count; ++index)
    TENURE_TRY(for_each_run(start + index * dimensions.front().stride, dimensions.subspan(1),
                            run_bytes, visit));
  return {};
}

}  // namespace

Status Construct::update() {
  for (uint32_t clause = 0; clause < clauses_.count; ++clause) {
    const MapType type = clauses_.type(clause);
    if (type.any(MapType::kStrided)) [[unlikely]]
      TENURE_TRY(update_strided(Item(clauses_, clause)));
    else if (clauses_.mapper(clause) != nullptr) [[unlikely]]
      TENURE_TRY(update_parts(Item(clauses_, clause)));
    else
      TENURE_TRY(update_range(Range::of(clauses_.begins[clause], clauses_.sizes[clause]), type,
                              clauses_.name(clause)));
  }
  return finish_copies();
}

Status Construct::update_parts(const Item& whole) {
  items_.clear();
  MapperComponents::expand(clauses_.mapper(whole.clause), whole, items_);
  for (const Item& part : items_)
    TENURE_TRY(update_range(part.range, part.type, part.name));
  return {};
}

Status Construct::update_range(Range range, MapType type, const char* name) {
  if (!type.any(MapType::kTo | MapType::kFrom))
    return {};
  MappingTable::Locked found = table_.find(range);
  if (!found || found->is_leaving() || !(range.empty() || found->host.contains(range))) {
    found.unlock();
    if (environment_.device().uses_host_memory())
      return {};
    if (type.any(MapType::kPresent))
      return fail_as_absent(name, range);
    TENURE_INFO(kNoCounterpart, device_number(),
                "variable {} does not have a valid device counterpart", info_name(name));
    return {};
  }
  if (range.empty())
    return {};

  Mapping& mapping = *found;
  if (mapping.stage.load(std::memory_order_acquire) == Mapping::Stage::kReady &&
      mapping.device.load(std::memory_order_acquire) != DeviceAddress::kNull &&
      !mapping.has_attachments.load(std::memory_order_relaxed)) [[likely]] {
    // The record is not needed again, so it takes no pin.
    const DeviceAddress device = mapping.translate(range.begin);
    found.unlock();
    return type.any(MapType::kTo) ? queue_.to_device(device, range, name)
                                  : queue_.to_host(range, device, name);
  }

  ++mapping.guarded.pins;
  found.unlock();
  TENURE_TRY(DataEnvironment::locate(mapping));
  TENURE_TRY(await(mapping));
  TENURE_TRY(type.any(MapType::kTo) ? copy_to_device(mapping, range, name)
                                    : copy_to_host(mapping, range, name));
  return environment_.unpin(table_.lock(mapping), workspace_.mappings);
}

Status Construct::update_strided(const Item& item) {
  std::span dimensions(static_cast<const Dimension*>(as_pointer(item.range.begin)),
                       item.range.size());
  // clang passes a size in bytes here when the section's length is not a constant.
  constexpr size_t kMostDimensions = 16;
  if (dimensions.empty() || dimensions.size() > kMostDimensions)
    return fail("the compiler gives the strided section '{}' {} dimensions; try constant lengths",
                info_name(item.name), dimensions.size());
  const size_t element_bytes = dimensions.back().count * dimensions.back().stride;
  dimensions = dimensions.first(dimensions.size() - 1);

  // A lower bound counts elements of its dimension, whose size the compiler does not pass. The
  // innermost is known, and the others equal their stride if the section has no stride there.
  HostAddress start = item.object();
  for (const Dimension& dimension : dimensions)
    start +=
        dimension.offset * (&dimension == &dimensions.back() ? element_bytes : dimension.stride);

  size_t run_bytes = element_bytes;
  for (; !dimensions.empty() && dimensions.back().stride == run_bytes;
       dimensions = dimensions.first(dimensions.size() - 1))
    run_bytes *= dimensions.back().count;

  const MapType type{item.type.bits & ~MapType::kStrided};
  auto update_run = [&](Range run) {
    return clauses_.mapper(item.clause) != nullptr
               ? update_parts({run.begin, run, type, item.name, item.clause})
               : update_range(run, type, item.name);
  };
  return for_each_run(start, dimensions, run_bytes, update_run);
}

Status Construct::copy_to_device(Mapping& mapping, Range range, const char* name) {
  TENURE_TRY(queue_.to_device(mapping.translate(range.begin), range, name));
  if (!mapping.has_attachments.load(std::memory_order_relaxed))
    return {};
  workspace_.overwritten.clear();
  table_.lock(mapping)->attachments->for_each(
      range, [&](HostAddress pointer, DeviceAddress target) {
        workspace_.overwritten.emplace_back(pointer, target);
      });
  for (const auto& [pointer, target] : workspace_.overwritten)
    TENURE_TRY(
        write_pointer(mapping.translate(pointer), target, {pointer, pointer + sizeof(void*)}));
  return {};
}

/// The copy is going to overwrite the attached pointers in `range`.
void Construct::save_host_pointers(Mapping& mapping, Range range) {
  table_.lock(mapping)->attachments->for_each(range, [&](HostAddress pointer, DeviceAddress) {
    Workspace::SavedPointer& saved = workspace_.saved_pointers.emplace_back();
    saved.address = pointer;
    std::memcpy(&saved.value, as_pointer(pointer), sizeof saved.value);
  });
}

/// `original` is the host's pointer, or a Fortran descriptor that starts with one.
Status Construct::write_pointer(DeviceAddress where, DeviceAddress target, Range original) {
  std::byte* staged = workspace_.stage(original.size());
  std::memcpy(staged, &target, sizeof target);
  std::memcpy(staged + sizeof target, as_pointer(original.begin + sizeof target),
              original.size() - sizeof target);
  return queue_.to_device(where, Range::of(staged, original.size()));
}

/// Waits for the queue, and gives the host its own pointers back.
Status Construct::finish_copies() {
  TENURE_TRY(queue_.wait());
  // Backwards, since a pointer that was saved twice may have been overwritten in between.
  for (auto& saved = workspace_.saved_pointers; !saved.empty(); saved.pop_back())
    std::memcpy(as_pointer(saved.back().address), &saved.back().value, sizeof(HostAddress));
  return {};
}

}  // namespace tenure::runtime
