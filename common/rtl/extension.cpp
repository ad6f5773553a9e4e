// The entry of tenure/extension.h.

#include <tenure/extension.h>

#include <algorithm>
#include <cstdlib>

#include "common/device/plugin_interface.h"
#include "common/os/loaded_object.h"
#include "common/rtl/call.h"
#include "common/rtl/caller.h"
#include "common/rtl/records.h"

namespace tenure::rtl {
namespace {

int32_t device_accepts(int32_t device, const tgt_image* image) {
  return with_devices([&](DeviceInfo& info) -> Status {
           TENURE_TRY(info.check_ordinal(device));
           return Program::check_image(info.driver(), device, bytes_in(*image));
         }) == TGT_SUCCESS;
}

int32_t load_image(int32_t device, const tgt_image* image, int32_t compiler_version,
                   tgt_binary* binary) {
  return with_devices([&](DeviceInfo& info) -> Status {
    *binary = handle_of(
        TENURE_TRY(Program::load(info, device, source_of(*image, LlvmVersion{compiler_version}))));
    return {};
  });
}

int32_t unload_image(tgt_binary binary) {
  return with_devices<WhenClosed::kSucceed>([&](DeviceInfo&) {
    Program& program = program_of(binary);
    Status finished = program.finish();
    program.unload();
    return finished;
  });
}

void set_allocation_describer(tenure_describe_allocation describe) {
  this_plugin.set_allocation_describer(describe);
}

void* started_plugin() {
  // Tenure 0.1 took the result for its own C++ type, and would now corrupt memory.
  if (const auto caller = LoadedObject::containing(__builtin_return_address(0));
      caller && std::ranges::count(caller->needed, "libtenure_process.so") != 0) {
    print_error(fmt::format("{} is from an older build of Tenure than its plugin; {}",
                            caller->name(), kReinstallAdvice));
    std::_Exit(EXIT_FAILURE);
  }
  guarded([] {
    start_this_plugin();
    return Status();
  });
  return &this_plugin;
}

}  // namespace
}  // namespace tenure::rtl

using namespace tenure;
using namespace tenure::rtl;

const tenure_extension* tenure_get_extension(uint32_t version) {
  static const tenure_extension extension = {
      .version = TENURE_EXTENSION_VERSION,
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a literal
      .name = backend::kDescription.name.data(),
      .last_error = last_error,
      .device_accepts = device_accepts,
      .load_image = load_image,
      .unload_image = unload_image,
      .set_allocation_describer = set_allocation_describer,
      .plugin = started_plugin,
  };
  if (version > extension.version)
    return nullptr;
  note_extension_caller();
  return &extension;
}
