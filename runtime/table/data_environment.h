#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "common/events/events.h"
#include "common/openmp/plugin_interface.h"
#include "runtime/libraries/requirements.h"
#include "runtime/table/mapping_table.h"

namespace tenure::runtime {

class DeviceWork;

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
  Status allocate(Mapping& mapping, Placement placement, const char* name, DeviceWork& work) const;

  /// Makes sure that a pinned mapping has its device address. This may load an image.
  static Status locate(Mapping& mapping) {
    if (mapping.device.load(std::memory_order_acquire) != DeviceAddress()) [[likely]]
      return {};
    return await_address(mapping);
  }

  /// Gives up a pin. The last of an unlisted mapping gets it, and must destroy() it.
  static std::unique_ptr<Mapping> unpin(MappingTable::Locked mapping) {
    const bool is_last = --mapping->guarded.pins == 0 && !mapping->guarded.is_listed;
    return std::unique_ptr<Mapping>(is_last ? &*mapping : nullptr);
  }
  /// `type` is that of the item that ends it.
  Status destroy(const Mapping& mapping, MapType type, DeviceWork& work) const;

  /// The counterpart of `range.begin`, if a mapping overlaps the range.
  Result<std::optional<DeviceAddress>> translate(Range range);
  bool is_present(HostAddress address);

  Status associate(Range host, DeviceAddress device);
  /// Gives what was associated.
  Result<DeviceRange> disassociate(HostAddress begin);

  /// If the storage is mapped, as when two libraries define an inline variable, both copies are
  /// told that they are shared.
  void declare(Range host, DeclaredVariable& variable);
  /// The copy that holds the value of the variable at `host`, or null.
  const DeclaredVariable* holder_of(Range host);
  /// Makes `variable` that copy.
  Status move_to(DeclaredVariable& variable, Range host);
  /// Drops the mappings in `memory`, or only those of `variable`, for a library that is closing.
  void forget(Range memory, const DeclaredVariable* variable = nullptr);

 private:
  Result<Device*> open(DeviceInfo& info);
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
  /// Held while a variable's value moves between images.
  std::mutex moving_;
  const DeviceProperties properties_;
};

/// "'a[0:n]' (800 bytes at 0x7ffc1230), mapped at a.c:3". The mapping must be locked.
std::string describe(const Mapping& mapping);

/// A copy that outlives the library that holds `text`. Equal texts share one copy.
const char* preserve(const char* text);

}  // namespace tenure::runtime
