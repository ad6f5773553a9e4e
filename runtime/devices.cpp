#include "runtime/devices.h"

#include <algorithm>
#include <map>

#include "common/base/immortal.h"
#include "common/base/source_text.h"
#include "common/ownership/dynamic_library.h"

namespace tenure::runtime {
namespace {

Target target_of(const DataEnvironment* environment) {
  return environment->plugin().description().target;
}

/// Names what the program left mapped, for --leaks. A plugin asks while it closes.
template <Target kTarget>
tenure_origin describe_allocation(int32_t ordinal, const void* address) {
  using Key = std::pair<int, DeviceAddress>;
  static const Immortal<std::map<Key, Origin>> origins([] {
    std::map<Key, Origin> found;
    for (DataEnvironment* environment : devices.all())
      if (target_of(environment) == kTarget)
        environment->table().for_each_unlocked([&](const Mapping& mapping) {
          if (mapping.kind == Mapping::Kind::kCounted)
            found[{environment->ordinal(), mapping.device}] = mapping.guarded.origin;
        });
    return found;
  }());
  static Immortal<std::string> variable;
  static Immortal<std::string> location;

  const auto found = origins->find({ordinal, DeviceAddress(address)});
  if (found == origins->end())
    return {};
  *variable = expression_of(found->second.name);
  *location = location_of(found->second.construct);
  return {variable->empty() ? nullptr : variable->c_str(),
          location->empty() ? nullptr : location->c_str()};
}

struct KnownPlugin {
  std::string_view name;
  std::string_view file;
  tenure_describe_allocation describe;
};

const KnownPlugin& known(Target target) {
  static constexpr KnownPlugin kPlugins[] = {
      {"host", "x86_64", describe_allocation<Target::kHost>},
      {"cuda", "cuda", describe_allocation<Target::kNvidia>},
      {"amdgpu", "amdgpu", describe_allocation<Target::kAmd>}};
  return kPlugins[static_cast<int>(target)];
}

}  // namespace

std::string_view plugin_name(Target target) { return known(target).name; }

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
      fmt::format("{}../libomptarget.rtl.{}.so", own_folder(), known(target).file)));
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
  plugin.plugin.set_allocation_describer(known(target).describe);
  for (int ordinal = 0; ordinal < info.device_count(); ++ordinal)
    devices_[first + ordinal] =
        new DataEnvironment(plugin, info.driver().devices()[ordinal], ordinal, first + ordinal);
  count_.store(first + info.device_count(), std::memory_order_release);
  return all().subspan(first);
}

}  // namespace tenure::runtime
