#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "common/openmp/plugin_interface.h"
#include "runtime/device_work.h"
#include "runtime/libraries/requirements.h"
#include "runtime/table/mapping_table.h"

namespace tenure::runtime {

/// A started plugin. Plugins are never unmapped, so this is a plain value.
struct OpenPlugin {
  openmp::PluginInterface& interface;
  Plugin& plugin;
};

/// What is mapped to one OpenMP device, and everything that happens to it outside constructs.
/// Thread-safe. It outlasts its plugin's devices, so reach the device only during a visit.
class DataEnvironment {
 public:
  DataEnvironment(OpenPlugin plugin, const DeviceProperties& properties, int ordinal, int number);

  openmp::PluginInterface& interface() const { return plugin_.interface; }
  Plugin& plugin() const { return plugin_.plugin; }
  /// A copy, so it needs no visit.
  const DeviceProperties& properties() const { return properties_; }
  /// Within the plugin, and among OpenMP's devices.
  int ordinal() const { return ordinal_; }
  int number() const { return number_; }
  MappingTable& table() { return table_; }
  bool is_on(const Device& device) const { return device_ == &device; }

  /// Whether kernels work on host memory itself, unless a map says `close`.
  bool uses_host_memory() const {
    return requirements.unified_shared_memory() || properties_.maps_host_memory;
  }

  /// The status of `body(Device&)`, during a visit. This opens the device at its first use.
  template <class Body>
  Status visit(WhenClosed when_closed, Body&& body) {
    return plugin().visit(when_closed, [&](DeviceInfo& info) -> Status {
      Device* device = device_.load(std::memory_order_acquire);
      return body(device != nullptr ? *device : *TENURE_TRY(open(info)));
    });
  }

  /// Gives a listed mapping its device memory.
  Status allocate(Mapping& mapping, Placement placement, const char* name, DeviceWork& work) const {
    mapping.locate_at(TENURE_TRY(work.allocate(mapping.host(), placement, {name, true})));
    return pins_host_memory_ ? work.device().pin_mapped(mapping.host().bytes()) : Status();
  }
  /// Makes sure that a pinned mapping has its device address. This may load an image.
  static Status locate(Mapping& mapping) {
    return mapping.is_located() ? Status() : await_address(mapping);
  }
  /// Frees what a mapping holds, after its last unpin(). `type` is that of the item that ends it.
  Status destroy(const Mapping& mapping, MapType type, DeviceWork& work) const {
    if (events::is_heard() && !mapping.is_in_place()) [[unlikely]]
      tell_of_removal(mapping, type, work.construct());
    if (mapping.kind() != Mapping::Kind::kCopy)
      return {};
    if (pins_host_memory_) [[unlikely]]
      TENURE_TRY(work.device().unpin_mapped(mapping.host().bytes().data()));
    return work.free(mapping.device(), {mapping.origin().name, true});
  }

  /// The counterpart of `range.begin`, if a mapping overlaps the range.
  Result<std::optional<DeviceAddress>> translate(Range range);
  bool is_present(HostAddress address);

  Status associate(Range host, DeviceAddress device);
  /// Gives what was associated.
  Result<DeviceRange> disassociate(HostAddress begin);

  /// Maps `variable`, unless its storage is mapped. It gives the variable that is there now, which
  /// is an earlier one if two libraries define an inline variable.
  DeclaredVariable& declare(DeclaredVariable& variable);
  /// Drops the mappings in `memory`, or only those of `variable`, for a library that is closing.
  void forget(Range memory, const DeclaredVariable* variable = nullptr);
  /// Held for the whole of a kernel that shares variables with another image. A kernel on the host
  /// device may call exit(), whose handlers may offload.
  std::recursive_mutex& turn() { return turn_; }

 private:
  Result<Device*> open(DeviceInfo& info);
  void tell_of_removal(const Mapping& mapping, MapType type,
                       const events::Construct* construct) const;
  static Status await_address(Mapping& mapping);
  Status discard(MappingTable::Locked mapping);
  Status remove(Mapping& mapping);

  const OpenPlugin plugin_;
  const int ordinal_;
  const int number_;
  const bool pins_host_memory_;
  std::atomic<Device*> device_ = nullptr;
  MappingTable table_;
  std::mutex opening_;
  std::recursive_mutex turn_;
  const DeviceProperties properties_;
};

/// A copy that outlives the library that holds `text`. Equal texts share one copy.
const char* preserve(const char* text);

}  // namespace tenure::runtime
