#pragma once

#include <dlfcn.h>

#include <string>

#include "common/base/error.h"
#include "common/ownership/owner.h"

namespace tenure {

/// One reference to a shared object, which the ledger counts as `Kind`.
template <Resource Kind>
class SharedObject {
 public:
  /// Its symbols are bound at once, and kept out of the global scope.
  /// `extra_flags` are dlopen's, such as RTLD_NODELETE. The error is the loader's own text.
  static Result<SharedObject> open(const std::string& name, int extra_flags = 0) {
    if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | extra_flags))
      return SharedObject(handle);
    const char* reason = dlerror();
    return reason != nullptr ? fail("{}", reason) : fail("{} is not loaded", name);
  }

  /// Null if the object lacks the symbol.
  template <class T>
  T* find(const char* name) const {
    return reinterpret_cast<T*>(dlsym(handle_.get(), name));
  }

  void* handle() const { return handle_.get(); }

 private:
  struct Close {
    using Handle = void*;
    static constexpr Resource kKind = Kind;
    Status operator()(void* handle) const {
      return dlclose(handle) == 0 ? Status() : fail("dlclose failed: {}", dlerror());
    }
  };

  explicit SharedObject(void* handle) : handle_(handle) {}

  Owner<Close> handle_;
};

using DynamicLibrary = SharedObject<Resource::kLibrary>;

/// The folder, with a trailing slash, of the shared library that this code is linked into.
std::string own_folder();

}  // namespace tenure
