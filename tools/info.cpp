#include <cstdio>

#include "common/device/description.h"
#include "tools/commands.h"
#include "tools/json.h"
#include "tools/launch_environment.h"
#include "tools/opened_plugin.h"

namespace tenure::tool {
namespace {

using Devices = Result<std::vector<DeviceProperties>>;

Devices devices_of(const char* plugin_name) {
  Plugin& plugin = *TENURE_TRY(open_plugin(plugin_name));
  const Plugin::Visit visit(plugin);
  if (!visit)
    return Failure(plugin.why_unavailable());
  const std::span devices = visit->driver().devices();
  return std::vector(devices.begin(), devices.end());
}

std::string as_text(const char* name, const Devices& devices) {
  if (!devices)
    return fmt::format("{}: no devices: {}\n", name, devices.error().message);
  std::string text =
      fmt::format("{}: {} device{}\n", name, devices->size(), devices->size() == 1 ? "" : "s");
  // Alike devices are described once.
  for (size_t first = 0, end = 0; first < devices->size(); first = end) {
    const std::string table = describe((*devices)[first], "    ");
    while (end < devices->size() && describe((*devices)[end], "    ") == table)
      ++end;
    text += end - first == 1 ? fmt::format("  device {}\n", first)
                             : fmt::format("  devices {} to {}\n", first, end - 1);
    text += table;
  }
  return text;
}

Json as_json(const char* name, const Devices& devices) {
  Json plugin = {{"name", name}, {"path", plugin_path(name).string()}, {"devices", Json::array()}};
  if (!devices) {
    plugin["reason"] = devices.error().message;
    return plugin;
  }
  for (const DeviceProperties& device : *devices) {
    Json details = Json::object();
    for (const auto& [label, value] : device.details)
      details[label] = value;
    plugin["devices"].push_back({{"name", device.name},
                                 {"architecture", device.architecture},
                                 {"memory_bytes", device.memory_bytes},
                                 {"compute_units", device.compute_units},
                                 {"warp_size", device.warp_size},
                                 {"max_threads_per_block", device.max_threads_per_block},
                                 {"shared_bytes_per_block", device.shared_bytes_per_block},
                                 {"unified_shared_memory", !device.why_no_host_access},
                                 {"details", details}});
  }
  return plugin;
}

}  // namespace

Result<int> print_info(const Options& options, Format format, char** argv) {
  TENURE_TRY(apply_to_this_process({.software_gpus = options.software_gpus}, argv));

  Json plugins = Json::array();
  std::string text;
  for (const char* name : kPluginNames) {
    const Devices devices = devices_of(name);
    plugins.push_back(as_json(name, devices));
    text += as_text(name, devices);
  }
  if (format == Format::kJson)
    text = format_json({{"plugins", plugins}});
  std::fputs(text.c_str(), stdout);
  return 0;
}

}  // namespace tenure::tool
