#include "check/gomp/informant.h"

#include <tenure/memory_checker.h>

#include <algorithm>
#include <utility>

#include "check/host/call_stack.h"
#include "common/base/immortal.h"

namespace tenure::check::gomp {
namespace {

thread_local const Directive* current_directive = nullptr;
thread_local Address latest_allocation = 0;

/// Call it once libgomp has loaded the driver.
void* find_in_driver(const char* name) {
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
}

}  // namespace

Informant& Informant::get() { return immortal<Informant>(); }

void Informant::begin(const Directive* directive) {
  driver_listener = &get();
  current_directive = directive;
}

void Informant::tell(uint32_t action, Address device, const Mapping& mapping, uint32_t clauses) {
  static const auto kNote =
      reinterpret_cast<decltype(&tenure_note_data)>(find_in_driver("tenure_note_data"));
  const Directive directive = current_directive != nullptr && action != TENURE_DATA_DECLARED
                                  ? *current_directive
                                  : Directive();
  const tenure_data_event event{.action = action,
                                .clauses = clauses,
                                .device = device,
                                .host = mapping.host.begin,
                                .bytes = mapping.host.size(),
                                .variable = mapping.item.c_str(),
                                .construct = directive.name,
                                .file = directive.place.file.c_str(),
                                .line = static_cast<uint32_t>(directive.place.line),
                                .column = static_cast<uint32_t>(directive.place.column)};
  if (kNote != nullptr)
    kNote(&event);
}

void Informant::add(uint32_t action, Range range, Address device, uint32_t clauses) {
  const std::optional<NamedData> data = find_variable({range});
  const Mapping mapping{range, data ? data->section(range) : ""};
  tell(action, device, mapping, clauses);
  const std::lock_guard lock(mutex_);
  mappings_[device] = mapping;
}

void Informant::tell_of_mapping(Range range, Address device, uint32_t clauses) {
  add(TENURE_DATA_MAPPED, range, device, clauses);
}

void Informant::add_declared(Range range) {
  const std::lock_guard lock(mutex_);
  declared_.push_back(range);
}

void Informant::tell_of_declared(const Model& model) {
  std::unique_lock lock(mutex_);
  const std::vector<Range> declared = std::exchange(declared_, {});
  lock.unlock();
  for (const Range range : declared)
    if (const Address device = model.device_address_of(range.begin); device != 0)
      add(TENURE_DATA_DECLARED, range, device, 0);
    else
      add_declared(range);
}

bool Informant::knows_part_of(Range range) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(mappings_,
                             [&](const auto& entry) { return entry.second.host.overlaps(range); });
}

Address Informant::hold(const Model& model, Range range) {
  latest_allocation = 0;
  model.hold(range);
  if (latest_allocation == 0)
    return 0;
  // libgomp asks for a few bytes more, in case it has to align the block.
  static const auto kMark =
      reinterpret_cast<decltype(&tenure_mark_usable)>(find_in_driver("tenure_mark_usable"));
  kMark(latest_allocation, range.size());
  return latest_allocation;
}

void Informant::allocated(Address address) {
  latest_allocation = address;
  const std::lock_guard lock(mutex_);
  if (current_directive != nullptr && !current_directive->is_openacc &&
      std::string_view(current_directive->name) == "target")
    scratch_.insert(address);
}

bool Informant::is_scratch(Address base) {
  const std::lock_guard lock(mutex_);
  return scratch_.contains(base) && !mappings_.contains(base);
}

void Informant::will_copy(Address to, Address from, uint64_t bytes) {
  const bool is_fetch = to < kHostAddressEnd;
  const Address device = is_fetch ? from : to;
  const HostAddress host = is_fetch ? to : from;
  std::unique_lock lock(mutex_);
  const auto after = mappings_.upper_bound(device);
  if (after == mappings_.begin())
    return;
  auto& [start, mapping] = *std::prev(after);
  if (device - start >= mapping.host.size())
    return;
  // libgomp sets the pointers within a mapping from a copy of its own.
  const bool is_own_host = host - mapping.host.begin == device - start;
  if (!is_own_host && current_directive != nullptr)
    return;
  mapping.was_fetched = is_fetch;
  const Mapping part{{host, host + bytes}, mapping.item};
  lock.unlock();

  // OpenACC orders no copy with the work of other queues.
  const bool is_ordered = current_directive != nullptr && !current_directive->is_openacc &&
                          std::string_view(current_directive->name) != "target update";
  tell(!is_own_host ? TENURE_DATA_COPIED
       : is_ordered ? TENURE_DATA_MOVED
                    : TENURE_DATA_UPDATED,
       device, part, is_fetch ? TENURE_CLAUSE_FROM : TENURE_CLAUSE_TO);
}

void Informant::will_free(Address address, uint64_t bytes) {
  std::unique_lock lock(mutex_);
  const auto begin = mappings_.lower_bound(address);
  const auto end = mappings_.lower_bound(address + bytes);
  const std::vector<std::pair<Address, Mapping>> ended(begin, end);
  mappings_.erase(begin, end);
  scratch_.erase(address);
  lock.unlock();
  for (const auto& [device, mapping] : ended)
    tell(TENURE_DATA_UNMAPPED, device, mapping, mapping.was_fetched ? TENURE_CLAUSE_FROM : 0);
}

}  // namespace tenure::check::gomp
