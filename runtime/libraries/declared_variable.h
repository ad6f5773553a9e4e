#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/libraries/descriptor.h"
#include "runtime/table/data_environment.h"

namespace tenure::runtime {

class DeviceImage;

/// A `declare target` variable on one device. The images that define it own it. Thread-safe.
///
/// Several images may have a copy of an inline or template variable, which is one to the program.
/// Its mapping leads to the copy that was used first, and reconcile() makes the others the same
/// before and after each of their kernels. So every address that the program has of it stays good.
class DeclaredVariable : public std::enable_shared_from_this<DeclaredVariable> {
 public:
  DeclaredVariable(DataEnvironment& environment, const Contents::Variable& entry);

  Range host() const { return host_; }
  bool is_function() const { return is_function_; }
  /// In the form of a list item's name.
  const char* label() const { return label_.c_str(); }

  /// The dynamic loader's lock keeps these two apart. The second drops the mapping with the last.
  void add_copy(DeviceImage& image);
  void remove_copy(const DeviceImage& image);

  /// Where the mapping leads. If no copy is in use yet, this loads an image.
  Result<DeviceAddress> locate();
  /// It fails if the compiler dropped the variable, since no kernel uses it.
  Result<DeviceAddress> find_in(openmp::Program& program) const;
  /// Puts the copy at `address` to use, with the value that the variable has by now.
  Status use_copy(Device& device, const DeviceImage& image, DeviceAddress address);

  /// Carries what has changed in any copy to the others. It fails if two have changed one byte.
  Status reconcile(Device& device);
  /// Points those of a kernel's arguments that lead into any copy to the copy of its own image.
  void redirect(std::span<uint64_t> arguments, const DeviceImage& image);

 private:
  struct Copy {
    const DeviceImage* image;
    DeviceAddress address;
  };

  /// This needs the lock.
  Status merge_copies(Device& device);

  DataEnvironment& environment_;
  const Range host_;
  const bool is_function_;
  const std::string label_;

  /// It is never held while an image loads.
  std::mutex mutex_;
  std::vector<DeviceImage*> images_;
  std::vector<Copy> in_use_;
  /// Several images define it, and kernels can change it.
  bool is_shared_ = false;
  /// What the copies last agreed on. Empty until a second one needs it.
  std::vector<std::byte> value_;
};

}  // namespace tenure::runtime
