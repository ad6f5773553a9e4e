#include "runtime/data_environment.h"

#include "common/base/backoff.h"
#include "common/process/settings.h"
#include "runtime/info.h"

namespace tenure::runtime {

DataEnvironment::DataEnvironment(const Plugin& plugin, int index, int number)
    : device_(plugin, index, number),
      pins_host_memory_(settings().pin_mapped_buffers != Settings::Pinning::kOff) {}

Status DataEnvironment::pin_on_host(Range host) {
  const Plugin& plugin = device_.plugin();
  return plugin.check(
      plugin.data_notify_mapped(device_.index(), as_pointer(host.begin), host.size()));
}

Status DataEnvironment::unpin_on_host(Range host) {
  const Plugin& plugin = device_.plugin();
  return plugin.check(plugin.data_notify_unmapped(device_.index(), as_pointer(host.begin)));
}

Status DataEnvironment::await_address(Mapping& mapping) {
  if (mapping.variable != nullptr)
    mapping.device.store(TENURE_TRY(mapping.variable->locate()), std::memory_order_release);
  // Otherwise its creator is allocating, and ends the process if that fails.
  for (Backoff backoff; mapping.device.load(std::memory_order_acquire) == DeviceAddress::kNull;)
    backoff.pause();
  return {};
}

void DataEnvironment::print_removal(const Mapping& mapping) const {
  print_info(device_.number(),
             "Removing map entry with HstPtrBegin={}, TgtPtrBegin={}, Size={}, Name={}",
             as_pointer(mapping.host.begin), as_pointer(mapping.device.load()), mapping.host.size(),
             info_name(mapping.guarded.origin.name));
}

/// The caller has pinned the mapping and named itself its remover.
Status DataEnvironment::remove(Mapping& mapping) {
  MappingPool discarded;
  return unpin(table_.unlist(mapping), discarded);
}

Result<std::optional<DeviceAddress>> DataEnvironment::translate(Range range) {
  MappingTable::Locked found = table_.find(range);
  if (!found || found->is_leaving())
    return std::nullopt;
  Mapping& mapping = *found;
  if (mapping.device.load(std::memory_order_acquire) != DeviceAddress::kNull)
    return mapping.translate(range.begin);

  ++mapping.guarded.pins;
  found.unlock();
  const Status located = locate(mapping);
  const DeviceAddress address = mapping.translate(range.begin);
  MappingPool discarded;
  TENURE_TRY(unpin(table_.lock(mapping), discarded));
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
      return fail("{} overlaps {}", describe(nullptr, host), describe(*found));
    }
  }
}

Status DataEnvironment::disassociate(HostAddress begin) {
  MappingTable::Locked found = table_.find({begin, begin + 1});
  if (!found || found->is_leaving() || found->host.begin != begin)
    return fail("nothing is associated with {:#x}", begin);
  if (found->kind != Mapping::Kind::kAssociated)
    return fail("{} does not come from omp_target_associate_ptr", describe(*found));
  if (found->guarded.holds > 0)
    return fail("{} is held by ompx_hold", describe(*found));
  ++found->guarded.pins;
  found->remover = this;
  found.unlock();
  return remove(*found);
}

void DataEnvironment::declare(Range host, const char* name, DeclaredVariable& variable) {
  std::unique_ptr<Mapping> mapping = MappingPool().take(host, host.begin, Mapping::Kind::kDeclared);
  mapping->variable = &variable;
  mapping->guarded.origin.name = name;
  if (MappingTable::Locked found = table_.find(host); !found)
    table_.insert(std::move(found), mapping);
}

void DataEnvironment::forget_library(Range memory,
                                     const std::function<bool(const DeclaredVariable*)>& owns) {
  std::vector<Mapping*> dropped;
  table_.for_each([&](Mapping& mapping) {
    if (!mapping.is_leaving() && (memory.overlaps(mapping.host) || owns(mapping.variable))) {
      ++mapping.guarded.pins;
      mapping.remover = this;
      dropped.push_back(&mapping);
    }
  });
  for (Mapping* mapping : dropped)
    report_failure(remove(*mapping));
  preserve_origins(memory);
}

void DataEnvironment::preserve_origins(Range memory) {
  table_.for_each([&](Mapping& mapping) {
    for (const char** text : {&mapping.guarded.origin.name, &mapping.guarded.origin.construct})
      if (memory.contains(host_address(*text)))
        *text = preserve(*text);
  });
}

void DataEnvironment::print_table(std::string_view occasion) {
  constexpr std::string_view kColumns = "{:<18} {:<18} {:<8} {:<11} {:<12} {}";
  std::map<HostAddress, std::string> rows;
  table_.for_each([&](Mapping& mapping) {
    const Origin origin = mapping.guarded.origin;
    const std::string location = location_of(origin.construct);
    rows[mapping.host.begin] = fmt::format(
        kColumns, as_pointer(mapping.host.begin), as_pointer(mapping.device.load()),
        mapping.host.size(), format_references(mapping), mapping.guarded.holds,
        fmt::format("{}{}{}", info_name(origin.name), location.empty() ? "" : " at ", location));
  });

  const int number = device_.number();
  if (rows.empty()) {
    print_info(number, "OpenMP Host-Device pointer mappings table empty");
    return;
  }
  std::string text =
      info_line(number, fmt::format("OpenMP Host-Device pointer mappings {}:", occasion)) +
      info_line(number, fmt::format(kColumns, "Host Ptr", "Target Ptr", "Size (B)", "DynRefCount",
                                    "HoldRefCount", "Declaration"));
  for (const auto& [address, row] : rows)
    text += info_line(number, row);
  print_verbatim(text);
}

std::string format_references(const Mapping& mapping) {
  return mapping.kind == Mapping::Kind::kCounted ? std::to_string(mapping.guarded.references)
                                                 : "INF";
}

std::string describe(const Mapping& mapping) {
  const std::string what = describe(mapping.guarded.origin.name, mapping.host);
  if (mapping.kind == Mapping::Kind::kDeclared)
    return what + ", which is declared for the target";
  if (mapping.kind == Mapping::Kind::kAssociated)
    return what + ", which omp_target_associate_ptr mapped";
  const std::string location = location_of(mapping.guarded.origin.construct);
  return fmt::format("{}, which was mapped {}", what,
                     location.empty() ? "earlier" : "at " + location);
}

}  // namespace tenure::runtime
