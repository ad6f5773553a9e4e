#pragma once

#include "common/device/door.h"
#include "common/openmp/program.h"

namespace tenure::openmp {

/// What every plugin's door is. Images are read and loaded by the plugin's own code, so that its
/// ledger counts what that takes, and the runtime need not link libelf.
class Door : public tenure::Door {
 public:
  static Result<Door*> open(const std::string& path) {
    return static_cast<Door*>(TENURE_TRY(tenure::Door::open(path)));
  }

  /// The OpenMP number of its first device.
  virtual void number_devices_from(int first) = 0;

  // These two need a visit.
  virtual Status check_image(DeviceInfo& info, int ordinal, Bytes image) = 0;
  virtual Result<Program*> load(DeviceInfo& info, int ordinal, const Program::Source& source) = 0;

 protected:
  ~Door() = default;  // NOLINT(bugprone-derived-method-shadowing-base-method)
};

}  // namespace tenure::openmp
