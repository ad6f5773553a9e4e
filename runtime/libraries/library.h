#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/os/loaded_object.h"
#include "runtime/libraries/descriptor.h"
#include "runtime/libraries/device_image.h"

namespace tenure::runtime {

/// A program or shared library that has registered device images. Its end, which comes only when
/// it is closed, drops its mappings and then its images.
class Library {
 public:
  /// Opens the plugins that its images need, and chooses an image for each device.
  Library(LoadedObject object, Contents contents, bool is_permanent);
  ~Library();

  const LoadedObject& object() const { return object_; }
  const Contents& contents() const { return contents_; }
  /// It came with the program, and so can never be closed.
  bool is_permanent() const { return is_permanent_; }

  /// Null if it has no image for the device.
  DeviceImage* image_for(int device_number);

  bool runs_somewhere() const { return !images_.empty(); }
  /// Whether some device was there to turn an image down.
  bool was_refused() const { return was_refused_; }
  /// Says that no image fits `device`, such as "this device", why not, and where one does.
  std::string explain_fit(std::string_view device) const;

 private:
  Status place(const Contents::Image& image, Target target);

  const LoadedObject object_;
  const Contents contents_;
  const std::string file_;
  const bool is_permanent_;
  std::map<int, DeviceImage> images_;
  std::vector<std::string> objections_;
  bool was_refused_ = false;
};

}  // namespace tenure::runtime
