#include "frontends/shared/plugins.h"

#include "common/device/plugin_interface.h"

namespace tenure::frontend {

Result<Plugin*> open_gpu_plugin(const std::string& folder, Target target) {
  if (target == Target::kHost)
    return fail("the image is for {}, not for a GPU", name_of(target));
  const bool is_nvidia = target == Target::kNvidia;
  Plugin* plugin = TENURE_TRY(
      open_plugin_file(fmt::format("{}/libtenure_{}.so", folder, is_nvidia ? "cuda" : "amdgpu")));
  if (const Plugin::Visit devices(*plugin); !devices)
    return fail("there is no {} GPU ({}); --sim {} gives a software one", name_of(target),
                plugin->why_unavailable().message, is_nvidia ? "nvidia" : "amd");
  return plugin;
}

}  // namespace tenure::frontend
