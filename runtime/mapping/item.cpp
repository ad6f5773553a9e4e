#include "runtime/mapping/item.h"

#include "common/base/source_text.h"
#include "runtime/mapping/steps.h"

namespace tenure::runtime {

void MapperComponents::expand(Mapper mapper, const Item& whole, std::vector<Item>& items) {
  MapperComponents components(items, whole.clause, whole.type);
  mapper(&components, as_pointer(whole.base), as_pointer(whole.range.begin), whole.range.size(),
         whole.type.bits, whole.name);
}

void MapperComponents::push(void* base, void* begin, int64_t size, MapType type, const char* name) {
  // OpenMP applies the clause's modifiers to every part, but clang passes on only its direction.
  if (!type.any(MapType::kAttach)) {
    type.bits |=
        whole_.bits & (MapType::kAlways | MapType::kDelete | MapType::kClose | MapType::kHold);
    if (size > 0)
      type.bits |= whole_.bits & MapType::kPresent;
  }
  items_.emplace_back(host_address(base), Range::of(begin, size), type, name, clause_);
}

[[gnu::flatten]] Status list_items(Execution& run) {
  // A copy, since the stores below could alias the original.
  const Clauses clauses = run.request.clauses;
  for (uint32_t clause = 0; clause < clauses.count; ++clause) {
    const MapType type = clauses.type(clause);
    if (type.any(MapType::kLiteral | MapType::kPrivate))
      continue;
    if (clauses.mapper(clause) != nullptr && !type.any(MapType::kAttach)) [[unlikely]]
      MapperComponents::expand(clauses.mapper(clause), Item(clauses, clause), run.items);
    else
      run.items.emplace_back(clauses, clause);
  }
  for (Item& item : run.items) {
    if (item.range.end < item.range.begin) [[unlikely]]
      return fail_as_negative(item);
    if (run.observation && !item.type.any(MapType::kAttach)) [[unlikely]]
      cut_to_host_block(run.request, item);
  }
  return {};
}

Result<std::optional<DeviceAddress>> counterpart_of_object(Execution& run, const Item& item) {
  if (item.mapping != nullptr)
    return item.mapping->translate(item.object());
  // A later item may have mapped what this one points to.
  const std::optional<DeviceAddress> begin =
      TENURE_TRY(run.environment.translate(Range::at(item.range.begin)));
  return begin ? std::optional(*begin + (item.object() - item.range.begin)) : std::nullopt;
}

Status pass_over_absent(Execution& run, const Item& item) {
  if (item.type.any(MapType::kPresent))
    return fail_as_absent(item);
  if (run.observation && item.range.begin != 0)
    tell_of_change(run, Change::kAbsent, item);
  return {};
}

Failure fail_as_absent(const Item& item) {
  return fail("{} has the 'present' modifier, but is not mapped",
              describe_item(item.name, item.range));
}

Failure fail_as_negative(const Item& item) {
  return fail("{} has a negative length", describe_item(item.name, Range::at(item.range.begin)));
}

}  // namespace tenure::runtime
