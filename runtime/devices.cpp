#include "runtime/devices.h"

#include <map>

#include "common/base/immortal.h"
#include "runtime/info.h"

namespace tenure::runtime {
namespace {

/// Names what the program left mapped, for --leaks. A plugin asks while it closes.
template <PluginKind Kind>
tenure_origin describe_allocation(int32_t index, const void* address) {
  using Key = std::pair<int, DeviceAddress>;
  static const Immortal<std::map<Key, Origin>> origins([] {
    std::map<Key, Origin> found;
    for (DataEnvironment* environment : devices.of(Kind))
      environment->table().for_each([&](const Mapping& mapping) {
        if (mapping.device.load(std::memory_order_acquire) != DeviceAddress::kNull)
          found[{environment->device().index(), mapping.allocation}] = mapping.guarded.origin;
      });
    return found;
  }());
  static Immortal<std::string> variable;
  static Immortal<std::string> location;

  const auto found = origins->find({index, device_address(address)});
  if (found == origins->end())
    return {};
  *variable = expression_of(found->second.name);
  *location = location_of(found->second.construct);
  return {variable->empty() ? nullptr : variable->c_str(),
          location->empty() ? nullptr : location->c_str()};
}

constexpr tenure_describe_allocation kDescribers[] = {describe_allocation<PluginKind::kHost>,
                                                      describe_allocation<PluginKind::kCuda>,
                                                      describe_allocation<PluginKind::kAmdgpu>};

}  // namespace

Result<Devices::List> Devices::adopt(const Plugin& plugin, int count) {
  const std::lock_guard lock(mutex_);
  List& adopted = by_plugin_[static_cast<int>(plugin.kind)];
  if (!adopted.empty())
    return adopted;
  const int first = this->count();
  if (static_cast<size_t>(first) + count > kMostDevices)
    return fail("there are more than {} devices", kMostDevices);

  TENURE_TRY(plugin.check(plugin.set_device_offset(first)));
  plugin.set_info_flag(info_mask);
  plugin.extension->set_allocation_describer(kDescribers[static_cast<int>(plugin.kind)]);
  for (int index = 0; index < count; ++index)
    devices_[first + index] = new DataEnvironment(plugin, index, first + index);
  count_.store(first + count, std::memory_order_release);
  adopted = all().subspan(first);
  return adopted;
}

Devices::List Devices::of(PluginKind kind) {
  const std::lock_guard lock(mutex_);
  return by_plugin_[static_cast<int>(kind)];
}

}  // namespace tenure::runtime
