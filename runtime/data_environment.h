#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/device.h"
#include "runtime/info.h"
#include "runtime/mapping_table.h"

namespace tenure::runtime {

/// What is mapped to one device, and everything that happens to it outside constructs. Thread-safe.
class DataEnvironment {
 public:
  DataEnvironment(const Plugin& plugin, int index, int number);

  Device& device() { return device_; }
  MappingTable& table() { return table_; }

  /// Tells whether any thread but the caller has asked before.
  bool note_thread() {
    const size_t me = this_thread_slot();
    size_t user = only_user_.load(std::memory_order_relaxed);
    if (user != me && user != kSeveralUsers &&
        (user != kNoUser || !only_user_.compare_exchange_strong(user, me))) [[unlikely]]
      only_user_.store(kSeveralUsers, std::memory_order_relaxed);
    return only_user_.load(std::memory_order_relaxed) == kSeveralUsers;
  }

  /// Gives a listed mapping its device memory, with `padding` bytes in front.
  Status allocate(Mapping& mapping, size_t padding) {
    mapping.allocation =
        TENURE_TRY(device_.allocate(padding + mapping.host.size(), mapping.host.begin));
    mapping.device.store(mapping.allocation + padding, std::memory_order_release);
    return pins_host_memory_ ? pin_on_host(mapping.host) : Status();
  }

  /// Makes sure that a pinned mapping has its device address. This may load an image.
  static Status locate(Mapping& mapping) {
    if (mapping.device.load(std::memory_order_acquire) != DeviceAddress::kNull) [[likely]]
      return {};
    return await_address(mapping);
  }

  /// Gives up a pin. The last of an unlisted mapping frees its memory, and its record into `pool`.
  Status unpin(MappingTable::Locked mapping, MappingPool& pool) {
    if (--mapping->guarded.pins > 0 || mapping->guarded.is_listed)
      return {};
    mapping.unlock();
    return destroy(*mapping, pool);
  }

  /// The counterpart of `range.begin`, if a mapping overlaps the range.
  Result<std::optional<DeviceAddress>> translate(Range range);
  bool is_present(HostAddress address);

  Status associate(Range host, DeviceAddress device);
  Status disassociate(HostAddress begin);

  /// Does nothing if the storage is mapped, as when two libraries share a weak definition.
  void declare(Range host, const char* name, DeclaredVariable& variable);

  /// Drops the mappings of a closing library's `memory` and those of the variables that it `owns`.
  void forget_library(Range memory, const std::function<bool(const DeclaredVariable*)>& owns);

  /// Makes the mappings stop pointing to strings in `memory`. forget_library() includes this.
  void preserve_origins(Range memory);

  /// For LIBOMPTARGET_INFO. `occasion` is such as "after block at a.c:3".
  void print_table(std::string_view occasion);

 private:
  static constexpr size_t kNoUser = kThreadSlots;
  static constexpr size_t kSeveralUsers = kThreadSlots + 1;

  static Status await_address(Mapping& mapping);
  Status pin_on_host(Range host);
  Status unpin_on_host(Range host);
  [[gnu::cold]] void print_removal(const Mapping& mapping) const;

  Status destroy(Mapping& mapping, MappingPool& pool) {
    if (wants(Info::kMappingChanged)) [[unlikely]]
      print_removal(mapping);
    const Range host = mapping.host;
    const DeviceAddress allocation = mapping.allocation;
    pool.give(std::unique_ptr<Mapping>(&mapping));
    if (allocation == DeviceAddress::kNull)
      return {};
    if (pins_host_memory_) [[unlikely]]
      TENURE_TRY(unpin_on_host(host));
    return device_.free(allocation);
  }
  Status remove(Mapping& mapping);

  Device device_;
  const bool pins_host_memory_;
  std::atomic<size_t> only_user_ = kNoUser;
  MappingTable table_;
};

/// A reference count as LIBOMPTARGET_INFO shows it. The mapping must be locked.
std::string format_references(const Mapping& mapping);

/// "'a[0:n]' (800 bytes at 0x7ffc1230), mapped at a.c:3". The mapping must be locked.
std::string describe(const Mapping& mapping);

}  // namespace tenure::runtime
