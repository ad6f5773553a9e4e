#pragma once

#include <string>

#include "common/base/error.h"
#include "common/ownership/owner.h"

namespace tenure {

/// Opens a library with its symbols bound at once and kept out of the global scope.
Result<void*> open_shared_object(const std::string& name, int extra_flags);
Status close_shared_object(void* handle);
void* find_symbol(void* handle, const char* name);

/// One reference to a shared object, which the ledger counts as `Kind`.
template <Resource Kind>
class SharedObject {
 public:
  /// `extra_flags` are dlopen's, such as RTLD_NODELETE. The error is the loader's own text.
  static Result<SharedObject> open(const std::string& name, int extra_flags = 0) {
    return SharedObject(TENURE_TRY(open_shared_object(name, extra_flags)));
  }

  /// Null if the object lacks the symbol.
  template <class T>
  T* find(const char* name) const {
    return reinterpret_cast<T*>(find_symbol(handle_.get(), name));
  }

  void* handle() const { return handle_.get(); }

 private:
  struct Close {
    using Handle = void*;
    static constexpr Resource kKind = Kind;
    Status operator()(void* handle) const { return close_shared_object(handle); }
  };

  explicit SharedObject(void* handle) : handle_(handle) {}

  Owner<Close> handle_;
};

using DynamicLibrary = SharedObject<Resource::kLibrary>;

/// The folder, with a trailing slash, of the shared library that this code is linked into.
std::string own_folder();

}  // namespace tenure
