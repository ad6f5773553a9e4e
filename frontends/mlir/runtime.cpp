#include "frontends/mlir/runtime.h"

#include "common/base/immortal.h"
#include "common/os/environment.h"
#include "common/ownership/dynamic_library.h"
#include "frontends/shared/plugins.h"

namespace tenure::mlir {
namespace {

Result<Plugin*> choose_plugin(std::optional<Target> target) {
  if (const auto asked = env::choice("TENURE_MLIR_GPU", {"nvidia", "amd"}))
    target = *asked == 0 ? Target::kNvidia : Target::kAmd;
  if (target)
    return frontend::open_gpu_plugin(own_folder(), *target);

  Result<Plugin*> nvidia = frontend::open_gpu_plugin(own_folder(), Target::kNvidia);
  if (nvidia)
    return nvidia;
  Result<Plugin*> amd = frontend::open_gpu_plugin(own_folder(), Target::kAmd);
  if (amd)
    return amd;
  return fail("{}\n  and {}", nvidia.error().message, amd.error().message);
}

}  // namespace

Runtime& Runtime::get() {
  static Immortal<Runtime> runtime;
  return *runtime;
}

Result<Plugin*> Runtime::plugin(std::optional<Target> of_image) {
  if (Plugin* chosen = plugin_) [[likely]]
    return chosen;
  const std::lock_guard guard(choosing_);
  if (plugin_ == nullptr)
    plugin_ = TENURE_TRY(choose_plugin(of_image));
  return plugin_.load();
}

}  // namespace tenure::mlir
