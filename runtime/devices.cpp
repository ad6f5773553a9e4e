#include "runtime/devices.h"

#include <algorithm>
#include <map>

#include "common/base/source_text.h"
#include "common/ownership/dynamic_library.h"

namespace tenure::runtime {
namespace {

Target target_of(const DataEnvironment* environment) {
  return environment->plugin().description().target;
}

/// Names what the program left mapped, for --leaks. A plugin asks while it closes.
void name_leftovers(const Device& device, std::map<DeviceAddress, Leftover>& allocations) {
  for (DataEnvironment* environment : devices.all())
    if (environment->is_on(device))
      environment->table().for_each_unlocked([&](const Mapping& mapping) {
        const auto left = allocations.find(mapping.device());
        if (left == allocations.end() || mapping.kind() != Mapping::Kind::kCopy)
          return;
        left->second.variable = expression_of(mapping.origin().name);
        left->second.location = location_of(mapping.origin().construct);
      });
}

}  // namespace

std::string_view plugin_name(Target target) {
  return std::array{"host", "cuda", "amdgpu"}[static_cast<int>(target)];
}

Devices::List Devices::of(Target target) const {
  const List list = all();
  const auto first = std::ranges::find(list, target, target_of);
  return {first, std::find_if(first, list.end(), [&](const DataEnvironment* one) {
            return target_of(one) != target;
          })};
}

Result<OpenPlugin> Devices::open(Target target) const {
  if (const List adopted = of(target); !adopted.empty())
    return OpenPlugin{adopted[0]->interface(), adopted[0]->plugin()};
  openmp::PluginInterface& interface = *TENURE_TRY(openmp::PluginInterface::open(
      fmt::format("{}../libomptarget.rtl.{}.so", own_folder(),
                  target == Target::kHost ? "x86_64" : plugin_name(target))));
  return OpenPlugin{interface, interface.start()};
}

Result<Devices::List> Devices::adopt(OpenPlugin plugin, const DeviceInfo& info) {
  const Target target = plugin.plugin.description().target;
  const std::lock_guard lock(mutex_);
  if (const List adopted = of(target); !adopted.empty())
    return adopted;

  const int first = count();
  if (static_cast<size_t>(first) + info.device_count() > kMostDevices)
    return fail("there are more than {} devices", kMostDevices);
  plugin.interface.number_devices_from(first);
  plugin.plugin.name_leftovers_with(name_leftovers);
  for (int ordinal = 0; ordinal < info.device_count(); ++ordinal)
    devices_[first + ordinal] =
        new DataEnvironment(plugin, info.driver().devices()[ordinal], ordinal, first + ordinal);
  count_.store(first + info.device_count(), std::memory_order_release);
  return all().subspan(first);
}

}  // namespace tenure::runtime
