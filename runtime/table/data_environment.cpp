#include "runtime/table/data_environment.h"

#include <set>

#include "common/base/backoff.h"
#include "common/base/immortal.h"
#include "common/base/source_text.h"
#include "common/os/loaded_object.h"
#include "common/settings/settings.h"
#include "runtime/device_work.h"
#include "runtime/listeners/listeners.h"

namespace tenure::runtime {
namespace {

[[gnu::cold, gnu::noinline]] void tell_of_removal(int device, const Mapping& mapping, MapType type,
                                                  const events::Construct* construct) {
  events::emit(&events::Listener::mapping_changed,
               events::MappingChange{events::MappingChange::Kind::kRemoved,
                                     device,
                                     {mapping.guarded.origin.name, mapping.host, mapping.base,
                                      mapping.device.load().value(), type},
                                     construct});
}

}  // namespace

DataEnvironment::DataEnvironment(OpenPlugin plugin, const DeviceProperties& properties, int ordinal,
                                 int number)
    : plugin_(plugin),
      ordinal_(ordinal),
      number_(number),
      pins_host_memory_(settings().pin_mapped_buffers != Settings::Pinning::kOff),
      properties_(properties) {}

[[gnu::noinline]] Result<Device*> DataEnvironment::open(DeviceInfo& info) {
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

Status DataEnvironment::allocate(Mapping& mapping, Placement placement, const char* name,
                                 DeviceWork& work) const {
  mapping.device.store(TENURE_TRY(work.allocate(mapping.host, placement, {name, true})),
                       std::memory_order_release);
  return pins_host_memory_ ? work.device().pin_mapped(mapping.host.bytes()) : Status();
}

Status DataEnvironment::destroy(const Mapping& mapping, MapType type, DeviceWork& work) const {
  if (events::is_heard()) [[unlikely]]
    tell_of_removal(number_, mapping, type, work.construct());
  if (mapping.kind != Mapping::Kind::kCounted)
    return {};
  if (pins_host_memory_) [[unlikely]]
    TENURE_TRY(work.device().unpin_mapped(mapping.host.bytes().data()));
  return work.free(mapping.device.load(std::memory_order_relaxed),
                   {mapping.guarded.origin.name, true});
}

[[gnu::noinline]] Status DataEnvironment::await_address(Mapping& mapping) {
  if (DeclaredVariable* variable = MappingTable::lock(mapping)->variable) {
    const DeviceAddress address = TENURE_TRY(variable->locate());
    // Unless its value has moved to another image meanwhile.
    if (const MappingTable::Locked locked = MappingTable::lock(mapping);
        locked->variable == variable)
      mapping.device.store(address, std::memory_order_release);
  }
  // Otherwise its creator is allocating, and ends the process if that fails.
  for (Backoff backoff; mapping.device.load(std::memory_order_acquire) == DeviceAddress();)
    backoff.pause();
  return {};
}

/// unpin() and destroy(), outside any construct.
Status DataEnvironment::discard(MappingTable::Locked mapping) {
  const std::unique_ptr<Mapping> last = unpin(std::move(mapping));
  // A device that was never opened has nothing of it.
  if (!last || device_ == nullptr)
    return {};
  return visit(WhenClosed::kSucceed, [&](Device& device) {
    DeviceWork work(device, number_);
    return destroy(*last, {}, work);
  });
}

/// The caller has pinned the mapping and named itself its remover.
Status DataEnvironment::remove(Mapping& mapping) {
  MappingTable::Locked locked = MappingTable::lock(mapping);
  MappingTable::unlist(locked);
  return discard(std::move(locked));
}

[[gnu::noinline]] Result<std::optional<DeviceAddress>> DataEnvironment::translate(Range range) {
  MappingTable::Locked found = table_.find(range);
  if (!found || found->is_leaving())
    return std::nullopt;
  Mapping& mapping = *found;
  if (mapping.device.load(std::memory_order_acquire) != DeviceAddress())
    return mapping.translate(range.begin);

  ++mapping.guarded.pins;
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
  std::unique_ptr<Mapping> mapping =
      MappingPool().take(host, host.begin, Mapping::Kind::kAssociated);
  mapping->device = device;
  for (Backoff backoff;; backoff.pause()) {
    MappingTable::Locked found = table_.find(host);
    if (!found) {
      if (table_.insert(std::move(found), mapping))
        return {};
    } else if (!found->is_leaving()) {
      if (found->host.begin == host.begin && found->host.end == host.end && found->device == device)
        return {};
      return fail("{} overlaps {}", describe_item(nullptr, host), describe(*found));
    }
  }
}

Result<DeviceRange> DataEnvironment::disassociate(HostAddress begin) {
  MappingTable::Locked found = table_.find({begin, begin + 1});
  if (!found || found->is_leaving() || found->host.begin != begin)
    return fail("nothing is associated with {:#x}", begin);
  if (found->kind != Mapping::Kind::kAssociated)
    return fail("{} does not come from omp_target_associate_ptr", describe(*found));
  if (found->guarded.holds > 0)
    return fail("{} is held by ompx_hold", describe(*found));
  ++found->guarded.pins;
  found->remover = this;
  const DeviceRange associated{found->device, found->host.size()};
  found.unlock();
  TENURE_TRY(remove(*found));
  return associated;
}

void DataEnvironment::declare(Range host, DeclaredVariable& variable) {
  std::unique_ptr<Mapping> mapping = MappingPool().take(host, host.begin, Mapping::Kind::kDeclared);
  mapping->variable = &variable;
  mapping->guarded.origin.name = variable.label();
  MappingTable::Locked found = table_.find(host);
  if (!found) {
    table_.insert(std::move(found), mapping);
  } else if (found->variable != nullptr && found->host == host) {
    // Libraries come and go under the loader's lock, so the holder stays.
    DeclaredVariable& holder = *found->variable;
    found.unlock();
    holder.note_shared();
    variable.note_shared();
  }
}

const DeclaredVariable* DataEnvironment::holder_of(Range host) {
  const MappingTable::Locked found = table_.find(host);
  return found && found->host == host ? found->variable : nullptr;
}

Status DataEnvironment::move_to(DeclaredVariable& variable, Range host) {
  if (const DeclaredVariable* holder = holder_of(host); holder == nullptr || holder == &variable)
    return {};
  // Before the lock, since it may load an image.
  const DeviceAddress to = TENURE_TRY(variable.locate());

  const std::lock_guard guard(moving_);
  MappingTable::Locked found = table_.find(host);
  if (!found || found->variable == nullptr || found->variable == &variable)
    return {};
  Mapping& mapping = *found;
  DeclaredVariable& holder = *mapping.variable;
  ++mapping.guarded.pins;
  found.unlock();

  Status copied = !holder.may_have_changed()
                      ? Status()
                      : visit(WhenClosed::kSucceed, [&](Device& device) -> Status {
                          const DeviceAddress from = TENURE_TRY(holder.locate());
                          return device.run_and_wait([&](Stream& stream) {
                            return stream.copy(device, to, from, host.size());
                          });
                        });
  MappingTable::Locked locked = MappingTable::lock(mapping);
  mapping.variable = &variable;
  mapping.guarded.origin.name = variable.label();
  mapping.device.store(to, std::memory_order_release);
  TENURE_TRY(discard(std::move(locked)));
  return copied;
}

void DataEnvironment::forget(Range memory, const DeclaredVariable* variable) {
  std::vector<Mapping*> dropped;
  table_.for_each(memory, [&](Mapping& mapping) {
    if (!mapping.is_leaving() && (variable == nullptr || mapping.variable == variable)) {
      ++mapping.guarded.pins;
      mapping.remover = this;
      dropped.push_back(&mapping);
    }
  });
  for (Mapping* mapping : dropped)
    report_failure(remove(*mapping));
}

std::string describe(const Mapping& mapping) {
  const std::string what = describe_item(mapping.guarded.origin.name, mapping.host);
  if (mapping.kind == Mapping::Kind::kDeclared)
    return what + ", which is declared for the target";
  if (mapping.kind == Mapping::Kind::kAssociated)
    return what + ", which omp_target_associate_ptr mapped";
  const std::string location = location_of(mapping.guarded.origin.construct);
  return fmt::format("{}, which was mapped {}", what,
                     location.empty() ? "earlier" : "at " + location);
}

const char* preserve(const char* text) {
  static constinit std::mutex mutex;
  static Immortal<std::set<std::string, std::less<>>> copies;
  const std::lock_guard lock(mutex);
  return copies->emplace(text).first->c_str();
}

}  // namespace tenure::runtime
