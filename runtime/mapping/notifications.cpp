// What a construct tells listeners, and says of a fault.

#include "common/base/source_text.h"
#include "runtime/mapping/construct.h"

namespace tenure::runtime {

std::unique_ptr<Observation> Construct::observe() const {
  std::vector<events::Item> clauses;
  clauses.reserve(clauses_.count);
  for (uint32_t clause = 0; clause < clauses_.count; ++clause) {
    const Item item(clauses_, clause);
    clauses.push_back({item.name, item.range, item.base, 0, item.type});
  }
  return std::make_unique<Observation>(
      events::Construct{request_.kind, request_.name(), environment_.number(), request_.is_nowait,
                        request_.source(), request_.return_address},
      std::move(clauses));
}

void Construct::note_deferred() {
  if (observation_ && !observation_->construct().deferred)
    observation_->construct().deferred = events::Clock::now();
}

/// For joining and leaving, the item's mapping must be locked.
events::MappingChange Construct::describe_change(Change change, const Item& item) const {
  events::MappingChange event{change,
                              environment_.number(),
                              {item.name, item.range, item.range.begin, 0, item.type},
                              work_.construct()};
  const Mapping* mapping = item.mapping;
  if (mapping == nullptr)
    return event;
  event.item.base = mapping->base;
  event.item.device = mapping->translate(item.range.begin).value();
  if (change != Change::kCreated) {
    if (mapping->kind == Mapping::Kind::kCounted)
      event.references = mapping->guarded.references;
    event.holds = mapping->guarded.holds;
    return event;
  }
  // A structure is copied by the members that follow it.
  for (const Item& member : std::span(items_).subspan(&item - items_.data() + 1)) {
    if (!member.type.any(MapType::kMemberOf))
      break;
    if (item.range.contains(member.range))
      event.item.type.bits |= member.type.bits & (MapType::kTo | MapType::kFrom);
  }
  return event;
}

void Construct::tell(Change change, const Item& item) const {
  events::emit(&events::Listener::mapping_changed, describe_change(change, item));
}

void Construct::tell_of_items() {
  std::vector<events::Item> told;
  for (const Item& item : items_) {
    if (item.type.any(MapType::kAttach) || item.is_holder)
      continue;
    const HostAddress object = item.object();
    const auto counterpart = counterpart_of_object(item).value_or(std::nullopt);
    told.push_back({item.name, item.range, object,
                    counterpart ? (*counterpart + (item.range.begin - object)).value() : 0,
                    item.type});
  }
  events::emit(&events::Listener::items_mapped, observation_->construct(), std::span(told));
}

std::optional<std::string> Construct::explain_fault(HostAddress address, bool is_fatal) {
  if (active_ != nullptr)
    return CallInProgress::innermost->is_in_kernel ? std::nullopt
                                                   : active_->explain_own_fault(address);
  for (const Construct* construct : all_active_)
    if (auto text =
            construct != nullptr && is_fatal ? construct->explain_own_fault(address) : std::nullopt)
      return text;
  return std::nullopt;
}

std::optional<std::string> Construct::explain_own_fault(HostAddress address) const {
  const auto explain = [&](const Item& item) -> std::optional<std::string> {
    // A copy may touch its whole cache line first.
    const Range lines{item.range.begin & -kCacheLine, item.range.end};
    if (item.type.any(MapType::kLiteral | MapType::kStrided) ||
        !item.type.any(MapType::kTo | MapType::kFrom) || item.range.empty() ||
        !lines.contains(address))
      return std::nullopt;
    return fmt::format(
        "{} cannot copy {}: {}", request_.describe(), describe_item(item.name, item.range),
        item.object() == 0 ? "the pointer is null"
                           : fmt::format("the host's memory at {:#x} is missing or protected; "
                                         "compare the length with what was allocated",
                                         address));
  };
  for (const Item& item : items_)
    if (auto text = explain(item))
      return text;
  for (uint32_t clause = 0; clause < clauses_.count; ++clause)
    if (auto text = explain(Item(clauses_, clause)))
      return text;
  return std::nullopt;
}

}  // namespace tenure::runtime
