#pragma once

#include "common/device/plugin_interface.h"
#include "common/openmp/program.h"

namespace tenure::openmp {

/// What every plugin's interface is. Images are read and loaded by the plugin's own code, so that
/// its ledger counts what that takes, and the runtime need not link libelf.
class PluginInterface : public tenure::PluginInterface {
 public:
  static Result<PluginInterface*> open(const std::string& path) {
    return static_cast<PluginInterface*>(TENURE_TRY(tenure::PluginInterface::open(path)));
  }

  /// The OpenMP number of its first device.
  virtual void number_devices_from(int first) = 0;

  // These two need a visit.
  virtual Status check_image(DeviceInfo& info, int ordinal, Bytes image) = 0;
  virtual Result<Program*> load(DeviceInfo& info, int ordinal, const Program::Source& source) = 0;

 protected:
  ~PluginInterface() = default;  // NOLINT(bugprone-derived-method-shadowing-base-method)
};

}  // namespace tenure::openmp
