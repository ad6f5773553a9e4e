#include "runtime/library.h"

#include "common/base/text.h"
#include "runtime/devices.h"

namespace tenure::runtime {

Library::Library(LoadedObject object, Contents contents)
    : object_(std::move(object)), contents_(std::move(contents)) {
  for (const Contents::Image& image : contents_.images) {
    if (image.plugins.empty())
      objections_.emplace_back("an image is for a target that Tenure has no plugin for");
    for (const PluginKind kind : image.plugins)
      if (const Status placed = place(image.bare, kind); !placed)
        objections_.push_back(fmt::format("{} plugin: {}", name_of(kind), placed.error().message));
  }
  declare_variables();
}

Library::~Library() {
  for (DataEnvironment* environment : devices.all()) {
    const Module* module = module_for(environment->device().number());
    environment->forget_library(object_.memory, [&](const DeclaredVariable* variable) {
      return module != nullptr && module->owns(variable);
    });
  }
}

/// Fails if any device of the plugin turns the image down, though the others get it.
Status Library::place(const tgt_image& image, PluginKind kind) {
  const Devices::List known = devices.of(kind);
  const Plugin plugin =
      known.empty() ? TENURE_TRY(Plugin::open(kind)) : known.front()->device().plugin();
  const int count = plugin.number_of_devices();
  if (count <= 0)
    return plugin.last_failure();

  std::vector<std::string> reasons;
  for (int index = 0; index < count; ++index) {
    if (plugin.extension->device_accepts(index, &image) != 0) {
      DataEnvironment& environment = *TENURE_TRY(devices.adopt(plugin, count))[index];
      modules_.try_emplace(environment.device().number(), environment, contents_, image);
      continue;
    }
    was_refused_ = true;
    std::string reason = plugin.last_failure().value().message;
    if (std::ranges::find(reasons, reason) == reasons.end())
      reasons.push_back(std::move(reason));
  }
  return reasons.empty() ? Status() : fail("{}", join(reasons, "; "));
}

Module* Library::module_for(int device_number) {
  const auto found = modules_.find(device_number);
  return found != modules_.end() ? &found->second : nullptr;
}

void Library::declare_variables() {
  for (auto& [number, module] : modules_)
    module.declare_variables();
}

std::string Library::explain_fit() const {
  std::string text = contents_.images.empty() ? "\n  it holds no image" : "";
  for (const std::string& objection : objections_)
    text += "\n  " + objection;
  if (runs_somewhere())
    text += fmt::format("\n  it has an image for device {0}: try OMP_DEFAULT_DEVICE={0}",
                        modules_.begin()->first);
  return text;
}

}  // namespace tenure::runtime
