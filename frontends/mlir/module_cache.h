#pragma once

#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "common/device/device_info.h"

namespace tenure::mlir {

class Code;

/// A kernel by name, on whichever device it is launched. It lives as long as its Code.
struct Function {
  Code& code;
  std::string name;
};

/// A copy of one image. It is loaded on a device by its first launch there, since MLIR 22 loads
/// modules in constructors, before the program has chosen a device. Thread-safe.
class Code {
 public:
  explicit Code(std::string_view bytes) : bytes_(bytes) {}

  Function& function(const std::string& name);
  Result<const backend::Kernel*> kernel(DeviceInfo& info, Device& device, const std::string& name);

 private:
  friend class ModuleCache;

  const std::string bytes_;
  /// Loads that have not been unloaded. The cache's lock guards it.
  size_t users_ = 0;

  std::mutex mutex_;
  std::map<std::string, Function> functions_;
  std::map<Device*, Module*> modules_;
};

/// MLIR 19 loads and unloads an image around every launch. So images are known by their contents,
/// and the latest to be unloaded are kept. Thread-safe.
class ModuleCache {
 public:
  static constexpr size_t kMostUnused = 32;

  Result<Code*> load(Bytes bytes, Target target);
  Status unload(Code* code);

 private:
  Code* use_known(std::string_view bytes);

  std::mutex mutex_;
  /// Each has the latest first.
  std::list<Code> used_;
  std::list<Code> unused_;
};

}  // namespace tenure::mlir
