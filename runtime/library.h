#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/process/loaded_object.h"
#include "runtime/descriptor.h"
#include "runtime/module.h"

namespace tenure::runtime {

/// A program or shared library that has registered device images. Its end, which comes only when
/// it is closed, drops its mappings and then its modules.
class Library {
 public:
  /// Opens the plugins that its images need, and chooses an image for each device.
  Library(LoadedObject object, Contents contents);
  ~Library();

  const LoadedObject& object() const { return object_; }
  const Contents& contents() const { return contents_; }

  /// Null if it has no image for the device.
  Module* module_for(int device_number);
  void declare_variables();

  bool runs_somewhere() const { return !modules_.empty(); }
  /// Whether some device was there to turn an image down.
  bool was_refused() const { return was_refused_; }
  /// Its images, where they run and why not elsewhere, as the rest of a message.
  std::string explain_fit() const;

  bool is_permanent = false;

 private:
  Status place(const tgt_image& image, PluginKind kind);

  const LoadedObject object_;
  const Contents contents_;
  std::map<int, Module> modules_;
  std::vector<std::string> objections_;
  bool was_refused_ = false;
};

}  // namespace tenure::runtime
