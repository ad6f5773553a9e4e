#include "runtime/mapping/steps.h"

namespace tenure::runtime {

std::unique_ptr<Observation> Execution::observe(const Request& request, int device) {
  std::vector<events::Item> clauses;
  for (uint32_t clause = 0; clause < request.clauses.count; ++clause) {
    const Item item(request.clauses, clause);
    clauses.push_back({item.name, item.range, item.base, 0, item.type});
  }
  return std::make_unique<Observation>(
      events::Construct{request.kind, request.name(), device, request.is_nowait, request.source(),
                        request.return_address},
      std::move(clauses));
}

void tell_of_change(Execution& run, Change change, const Item& item) {
  events::MappingChange event{change,
                              run.environment.number(),
                              {item.name, item.range, item.range.begin, 0, item.type},
                              run.work.construct()};
  if (const Mapping* mapping = item.mapping) {
    // Listeners take a mapping for device memory.
    if (mapping->is_in_place())
      return;
    event.item.base = mapping->base();
    event.item.device = mapping->translate(item.range.begin).value();
  }
  if (change == Change::kCreated) {
    // A structure is copied by the members that follow it.
    for (const Item& member : std::span(run.items).subspan(&item - run.items.data() + 1)) {
      if (!member.type.any(MapType::kMemberOf))
        break;
      if (item.range.contains(member.range))
        event.item.type.bits |= member.type.bits & (MapType::kTo | MapType::kFrom);
    }
  } else if (item.mapping != nullptr) {
    event.references = item.mapping->references();
    event.holds = item.mapping->holds();
  }
  events::emit(&events::Listener::mapping_changed, event);
}

void tell_of_items(Execution& run) {
  std::vector<events::Item> told;
  for (const Item& item : run.items) {
    if (item.type.any(MapType::kAttach) || item.is_holder)
      continue;
    const HostAddress object = item.object();
    const auto counterpart = counterpart_of_object(run, item).value_or(std::nullopt);
    told.push_back({item.name, item.range, object,
                    counterpart ? (*counterpart + (item.range.begin - object)).value() : 0,
                    item.type});
  }
  events::emit(&events::Listener::items_mapped, run.observation->construct(), std::span(told));
}

}  // namespace tenure::runtime
