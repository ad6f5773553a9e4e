// The door of the plugin that this is linked into.

#include "common/device/this_plugin.h"
#include "common/openmp/device_numbering.h"
#include "common/openmp/door.h"

namespace tenure::openmp {
namespace {

class ThisDoor final : public Door {
 public:
  Plugin& start() override {
    start_this_plugin();
    return this_plugin;
  }
  void number_devices_from(int first) override { set_first_device_number(first); }
  Status check_image(DeviceInfo& info, int ordinal, Bytes image) override {
    return Program::check_image(info.driver(), ordinal, image);
  }
  Result<Program*> load(DeviceInfo& info, int ordinal, const Program::Source& source) override {
    return Program::load(info, ordinal, source);
  }
};

constinit ThisDoor this_door;

}  // namespace

extern "C" [[gnu::visibility("default")]] constinit const Doorway tenure_doorway{kBuildIdentity,
                                                                                 &this_door};

}  // namespace tenure::openmp
