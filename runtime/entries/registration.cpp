// The entries that programs call as they start and end, and those for diagnostics.

#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/info.h"
#include "runtime/libomp.h"
#include "runtime/policy.h"
#include "runtime/registry.h"

namespace tenure::runtime {

TENURE_EXPORT void __tgt_register_lib(const tgt_descriptor* descriptor) {
  if (policy() == Policy::kDisabled)
    return;
  libomp::connect();
  if (const Status added = registry().add(*descriptor); !added)
    terminate(added.error().message);
}

TENURE_EXPORT void __tgt_unregister_lib(const tgt_descriptor* descriptor) {
  registry().remove(*descriptor);
}

TENURE_EXPORT void __tgt_register_requires(int64_t flags) {
  if (policy() == Policy::kDisabled)
    return;
  if (const Status added = requirements.add(flags); !added)
    terminate(added.error().message);
}

/// Makes every device available, though no image asks for it.
TENURE_EXPORT void __tgt_init_all_rtls() {
  if (policy() == Policy::kDisabled)
    return;
  libomp::connect();
  for (const PluginKind kind : kPluginKinds) {
    const Result<Plugin> plugin = Plugin::open(kind);
    if (const int count = plugin ? plugin->number_of_devices() : 0; count > 0)
      report_failure(devices.adopt(*plugin, count).map([](Devices::List) {}));
  }
}

// The runtime starts when it is first needed and lasts as long as the process.
TENURE_EXPORT void __tgt_rtl_init() {}
TENURE_EXPORT void __tgt_rtl_deinit() {}

TENURE_EXPORT void __tgt_set_info_flag(uint32_t mask) {
  policy();  // Or a later first call would put LIBOMPTARGET_INFO back.
  info_mask = mask;
  for (DataEnvironment* environment : devices.all())
    environment->device().plugin().set_info_flag(mask);
}

/// Answers whether it printed.
TENURE_EXPORT int __tgt_print_device_info(int64_t number) {
  DataEnvironment* environment = devices.find(number);
  if (environment == nullptr)
    return 0;
  environment->device().plugin().print_device_info(environment->device().index());
  return 1;
}

TENURE_EXPORT void ompx_dump_mapping_tables() {
  for (DataEnvironment* environment : devices.all())
    environment->print_table("on request");
}

}  // namespace tenure::runtime
