#include "runtime/plugin.h"

#include "common/process/dynamic_library.h"

namespace tenure::runtime {
namespace {

template <class Function>
Status bind(const DynamicLibrary& library, const char* name, Function*& entry) {
  entry = library.find<Function>(name);
  if (entry == nullptr)
    return fail("the plugin lacks {}", name);
  return {};
}

}  // namespace

Result<Plugin> Plugin::open(PluginKind kind) {
  constexpr std::string_view kFileNames[] = {"x86_64", "cuda", "amdgpu"};
  const std::string path =
      fmt::format("{}../libomptarget.rtl.{}.so", own_folder(), kFileNames[static_cast<int>(kind)]);
  const DynamicLibrary library = TENURE_TRY(DynamicLibrary::open(path));

  decltype(&tenure_get_extension) get_extension = nullptr;
  TENURE_TRY(bind(library, "tenure_get_extension", get_extension));
  Plugin plugin{.kind = kind, .extension = get_extension(TENURE_EXTENSION_VERSION)};
  if (plugin.extension == nullptr)
    return fail("{} is older than this runtime", path);
#define TENURE_BIND_ENTRY(name) TENURE_TRY(bind(library, "__tgt_rtl_" #name, plugin.name));
  TENURE_PLUGIN_ENTRIES(TENURE_BIND_ENTRY)
#undef TENURE_BIND_ENTRY
  TENURE_TRY(plugin.check(plugin.init_plugin()));
  return plugin;
}

Failure Plugin::last_failure() const {
  const char* reason = extension->last_error();
  if (reason == nullptr || *reason == '\0')
    return fail("the {} plugin gave no reason", extension->name);
  return fail("{}", reason);
}

}  // namespace tenure::runtime
