#pragma once

#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/base/error.h"

namespace tenure::cuda_fortran {

/// The images and kernels that the program's constructors announce. It takes nothing on a device,
/// so a program that launches nothing starts no driver. Thread-safe.
class Registry {
 public:
  struct Kernel {
    /// PTX, in the program's own memory.
    const std::string_view* image;
    std::string name;
  };

  /// Never destroyed.
  static Registry& get();

  const std::string_view* add_image(const char* ptx);
  void add_kernel(const void* host_stub, Kernel kernel);
  /// The kernel lives as long as the registry.
  Result<const Kernel*> find(const void* host_stub);

 private:
  std::mutex mutex_;
  std::list<std::string_view> images_;
  std::unordered_map<const void*, Kernel> kernels_;
};

}  // namespace tenure::cuda_fortran
