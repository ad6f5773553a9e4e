// The entry of tenure/extension.h.

#include <tenure/extension.h>

#include "common/openmp/call.h"
#include "common/openmp/caller.h"
#include "common/openmp/image_offers.h"
#include "common/openmp/program.h"

namespace tenure::openmp {
namespace {

int32_t device_accepts(int32_t device, const tgt_image* image) {
  return with_devices([&](DeviceInfo& info) -> Status {
           TENURE_TRY(info.check_ordinal(device));
           return check_image(info.driver(), device, *image);
         }) == TGT_SUCCESS;
}

int32_t load_image(int32_t device, const tgt_image* image, int32_t compiler_version,
                   tgt_binary* binary) {
  return with_devices([&](DeviceInfo& info) -> Status {
    *binary =
        TENURE_TRY(Program::load(info, device, *image, LlvmVersion{compiler_version}))->handle();
    return {};
  });
}

int32_t unload_image(tgt_binary binary) {
  return with_devices<WhenClosed::kSucceed>([&](DeviceInfo&) {
    Program& program = Program::of(binary);
    Status finished = program.finish();
    program.unload();
    return finished;
  });
}

void set_allocation_describer(tenure_describe_allocation describe) {
  this_plugin.set_allocation_describer(describe);
}

void* started_plugin() {
  guarded([] {
    start_this_plugin();
    return Status();
  });
  return &this_plugin;
}

}  // namespace
}  // namespace tenure::openmp

using namespace tenure;
using namespace tenure::openmp;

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
