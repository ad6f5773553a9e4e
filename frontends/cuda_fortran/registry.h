#pragma once

#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/base/error.h"

namespace tenure::cuda_fortran {

/// The images and symbols that the program's constructors announce. It takes nothing on a device,
/// so a program that launches nothing starts no driver. Thread-safe.
class Registry {
 public:
  /// A kernel, or a module's variable.
  struct Symbol {
    /// PTX, in the program's own memory.
    const std::string_view* image;
    std::string name;
  };

  /// Never destroyed.
  static Registry& get();

  const std::string_view* add_image(const char* ptx);
  void add(const void* host, Symbol symbol);
  /// It lives as long as the registry.
  Result<const Symbol*> find(const void* host);

 private:
  std::mutex mutex_;
  std::list<std::string_view> images_;
  std::unordered_map<const void*, Symbol> symbols_;
};

}  // namespace tenure::cuda_fortran
