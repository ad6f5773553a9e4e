// The interface of the plugin that this is linked into.

#include "common/device/this_plugin.h"
#include "common/openmp/device_numbering.h"
#include "common/openmp/plugin_interface.h"

namespace tenure::openmp {
namespace {

class ThisInterface final : public PluginInterface {
 public:
  Plugin& start() override {
    start_this_plugin();
    return this_plugin;
  }
  void number_devices_from(int first) override { first_device_number = first; }
  Status check_image(DeviceInfo& info, int ordinal, Bytes image) override {
    return Program::check_image(info.driver(), ordinal, image);
  }
  Result<Program*> load(DeviceInfo& info, int ordinal, const Program::Source& source) override {
    return Program::load(info, ordinal, source);
  }
};

constinit ThisInterface this_interface;

}  // namespace

extern "C" [[gnu::visibility("default")]] constinit const PluginExport tenure_plugin_export{
    kBuildIdentity, &this_interface};

}  // namespace tenure::openmp
