#include "runtime/table/data_environment.h"

#include <set>

#include "common/base/immortal.h"
#include "common/base/source_text.h"
#include "common/os/loaded_object.h"
#include "common/settings/settings.h"
#include "runtime/libraries/declared_variable.h"
#include "runtime/listeners/listeners.h"

namespace tenure::runtime {

DataEnvironment::DataEnvironment(OpenPlugin plugin, const DeviceProperties& properties, int ordinal,
                                 int number)
    : plugin_(plugin),
      ordinal_(ordinal),
      number_(number),
      pins_host_memory_(settings().pin_mapped_buffers != Settings::Pinning::kOff),
      properties_(properties) {}

Result<Device*> DataEnvironment::open(DeviceInfo& info) {
  // Listeners come first, since a device makes its streams for those that there are.
  start_listeners(plugin().description().target, info.driver());
  Device* const device = TENURE_TRY(info.device(ordinal_));
  // No other thread is to use it before a tool has heard of it, but the tool itself may.
  static constinit thread_local bool is_announcing = false;
  if (std::exchange(is_announcing, true))
    return device;
  if (const std::unique_lock guard = lock_unless_loading(opening_); guard && device_ == nullptr) {
    TENURE_TRACE(kInit, "device {} is {}", number_, device->label());
    events::emit(&events::Listener::device_opened, number_);
    device_ = device;
  }
  is_announcing = false;
  return device;
}

void DataEnvironment::tell_of_removal(const Mapping& mapping, MapType type,
                                      const events::Construct* construct) const {
  const events::Item item{mapping.origin().name, mapping.host(), mapping.base(),
                          mapping.device().value(), type};
  events::emit(
      &events::Listener::mapping_changed,
      events::MappingChange{events::MappingChange::Kind::kRemoved, number_, item, construct});
}

Status DataEnvironment::await_address(Mapping& mapping) {
  if (DeclaredVariable* variable = mapping.variable())
    mapping.locate_at(TENURE_TRY(variable->locate()));
  // Otherwise its creator is allocating, and ends the process if that fails.
  for (Backoff backoff; !mapping.is_located();)
    backoff.pause();
  return {};
}

/// Gives up a pin outside any construct.
Status DataEnvironment::discard(MappingTable::Locked mapping) {
  const std::unique_ptr<Mapping> last(mapping->unpin() ? &*mapping : nullptr);
  mapping.unlock();
  // A device that was never opened has nothing of it.
  if (!last || device_ == nullptr)
    return {};
  return visit(WhenClosed::kSucceed, [&](Device& device) {
    DeviceWork work(device, number_);
    return destroy(*last, {}, work);
  });
}

/// The caller has evicted the mapping.
Status DataEnvironment::remove(Mapping& mapping) {
  MappingTable::Locked locked = MappingTable::lock(mapping);
  MappingTable::unlist(locked);
  return discard(std::move(locked));
}

Result<std::optional<DeviceAddress>> DataEnvironment::translate(Range range) {
  MappingTable::Locked found = table_.find(range);
  if (!found || found->is_leaving())
    return std::nullopt;
  Mapping& mapping = *found;
  if (mapping.is_located())
    return mapping.translate(range.begin);

  mapping.pin();
  found.unlock();
  const Status located = locate(mapping);
  const DeviceAddress address = mapping.translate(range.begin);
  TENURE_TRY(discard(MappingTable::lock(mapping)));
  TENURE_TRY(Status(located));
  return address;
}

bool DataEnvironment::is_present(HostAddress address) {
  const MappingTable::Locked found = table_.find({address, address + 1});
  return found && !found->is_leaving();
}

Status DataEnvironment::associate(Range host, DeviceAddress device) {
  auto mapping = std::make_unique<Mapping>();
  mapping->create(Mapping::Kind::kAssociated, host, host.begin);
  mapping->locate_at(device);
  for (Backoff backoff;; backoff.pause()) {
    MappingTable::Locked found = table_.find(host);
    if (!found) {
      if (table_.insert(std::move(found), mapping))
        return {};
    } else if (!found->is_leaving()) {
      if (found->host() == host && found->device() == device)
        return {};
      return fail("{} overlaps {}", describe_item(nullptr, host), describe(*found));
    }
  }
}

Result<DeviceRange> DataEnvironment::disassociate(HostAddress begin) {
  MappingTable::Locked found = table_.find({begin, begin + 1});
  if (!found || found->is_leaving() || found->host().begin != begin)
    return fail("nothing is associated with {:#x}", begin);
  if (found->kind() != Mapping::Kind::kAssociated)
    return fail("{} does not come from omp_target_associate_ptr", describe(*found));
  if (found->holds() > 0)
    return fail("{} is held by ompx_hold", describe(*found));
  found->evict();
  const DeviceRange associated{found->device(), found->host().size()};
  found.unlock();
  TENURE_TRY(remove(*found));
  return associated;
}

DeclaredVariable& DataEnvironment::declare(DeclaredVariable& variable) {
  const Range host = variable.host();
  auto mapping = std::make_unique<Mapping>();
  mapping->create(Mapping::Kind::kDeclared, host, host.begin, {variable.label()},
                  ConstructId::kNone, &variable);
  MappingTable::Locked found = table_.find(host);
  if (found && found->variable() != nullptr && found->host() == host)
    return *found->variable();
  if (!found)
    table_.insert(std::move(found), mapping);
  return variable;
}

void DataEnvironment::forget(Range memory, const DeclaredVariable* variable) {
  std::vector<Mapping*> dropped;
  table_.for_each(memory, [&](Mapping& mapping) {
    if (!mapping.is_leaving() && (variable == nullptr || mapping.variable() == variable)) {
      mapping.evict();
      dropped.push_back(&mapping);
    }
  });
  for (Mapping* mapping : dropped)
    report_failure(remove(*mapping));
}

const char* preserve(const char* text) {
  static constinit std::mutex mutex;
  static Immortal<std::set<std::string, std::less<>>> copies;
  const std::lock_guard lock(mutex);
  return copies->emplace(text).first->c_str();
}

}  // namespace tenure::runtime
