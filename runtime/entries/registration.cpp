// The entries that programs call as they start and end, and those for diagnostics.

#include <cstdio>

#include "common/device/description.h"
#include "common/openmp/libomp.h"
#include "common/settings/info_mask.h"
#include "common/settings/settings.h"
#include "runtime/devices.h"
#include "runtime/entries/exported.h"
#include "runtime/libraries/registry.h"
#include "runtime/listeners/listeners.h"
#include "runtime/policy.h"

namespace tenure::runtime {

TENURE_EXPORT void __tgt_register_lib(const tgt_descriptor* descriptor) {
  if (policy() == Policy::kDisabled)
    return;
  libomp::connect();
  without_exceptions([&] {
    if (const Status added = registry().add(*descriptor); !added)
      terminate(added.error().message);
    // A tool is to see static constructors and destructors too. Otherwise libomp starts no sooner
    // than it must, since the program may yet set its variables.
    if (libomp::may_have_tool())
      listen_for_tool();
  });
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
  for (const Target target : kTargets)
    if (const Result<OpenPlugin> opened = devices.open(target))
      if (const Plugin::Visit info(opened->plugin); info)
        report_failure(devices.adopt(*opened, *info).map([](Devices::List) {}));
}

// The runtime starts when it is first needed and lasts as long as the process.
TENURE_EXPORT void __tgt_rtl_init() {}
TENURE_EXPORT void __tgt_rtl_deinit() {}

TENURE_EXPORT void __tgt_set_info_flag(uint32_t mask) {
  settings();  // Or a later first call would put LIBOMPTARGET_INFO back.
  info_mask = mask;
  listen_for_info();
}

/// Answers whether it printed.
TENURE_EXPORT int __tgt_print_device_info(int64_t number) {
  DataEnvironment* environment = devices.find(number);
  if (environment == nullptr)
    return 0;
  std::fputs(describe(environment->properties(), "    ").c_str(), stdout);
  return 1;
}

TENURE_EXPORT void ompx_dump_mapping_tables() {
  for (DataEnvironment* environment : devices.all())
    print_table(*environment, "on request");
}

/// Some versions of libomp offer themselves so. The runtime connects by itself.
TENURE_EXPORT void ompt_libomptarget_connect(void*) {}

/// A library offers to serve calls of its own from kernels, as flang's does for input and output.
/// The callback works on LLVM's own C++ objects, so it is never called: the RPC server ends the
/// process with a message if a kernel makes such a call.
TENURE_EXPORT void __tgt_register_rpc_callback(unsigned (*)(void* port, unsigned lanes)) {}

/// These two exist so that a program that merely links them starts.
TENURE_EXPORT void __tgt_activate_record_replay() {
  terminate("Tenure's runtime does not support record and replay; run the program with --stock");
}
TENURE_EXPORT_ALIAS(__tgt_target_kernel_replay, __tgt_activate_record_replay);

}  // namespace tenure::runtime
