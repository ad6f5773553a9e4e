#include <cstdio>

#include "common/base/text.h"
#include "common/device/description.h"
#include "tools/commands.h"
#include "tools/compiler_survey.h"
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

std::string as_text(const LanguageSurvey& language) {
  if (language.compilers.empty())
    return fmt::format("{}: no compiler: {}\n", language.name, language.how_to_get_one);
  std::string text = fmt::format("{}: {} compiler{}\n", language.name, language.compilers.size(),
                                 language.compilers.size() == 1 ? "" : "s");
  for (const CompilerSurvey& compiler : language.compilers) {
    text +=
        fmt::format("  {} builds for {}\n", compiler.path,
                    compiler.builds_for.empty() ? "nothing yet" : join(compiler.builds_for, ", "));
    for (const auto& [reason, purposes] : compiler.lacks)
      text += fmt::format("    for {}: {}\n", join(purposes, ", "), reason);
  }
  return text;
}

Json as_json(const LanguageSurvey& language, const CompilerSurvey& compiler) {
  Json lacks = Json::array();
  for (const auto& [reason, purposes] : compiler.lacks)
    lacks.push_back({{"for", purposes}, {"reason", reason}});
  return {{"language", language.name},
          {"path", compiler.path},
          {"builds_for", compiler.builds_for},
          {"lacks", lacks}};
}

}  // namespace

Result<int> print_info(const Options& options, Format format, char** argv) {
  TENURE_TRY(apply_to_this_process({.software_gpus = options.software_gpus}, argv));

  // This starts processes, which is safest before any driver is loaded.
  const std::vector<LanguageSurvey> languages = survey_compilers();

  Json plugins = Json::array();
  std::string text;
  for (const char* name : kPluginNames) {
    const Devices devices = devices_of(name);
    plugins.push_back(as_json(name, devices));
    text += as_text(name, devices);
  }
  Json compilers = Json::array();
  text += '\n';
  for (const LanguageSurvey& language : languages) {
    text += as_text(language);
    for (const CompilerSurvey& compiler : language.compilers)
      compilers.push_back(as_json(language, compiler));
  }
  if (format == Format::kJson)
    text = format_json({{"plugins", plugins}, {"compilers", compilers}});
  std::fputs(text.c_str(), stdout);
  return 0;
}

}  // namespace tenure::tool
