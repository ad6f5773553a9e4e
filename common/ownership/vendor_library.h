#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/ownership/dynamic_library.h"

namespace tenure {

/// A GPU vendor's library, opened at run time. Its code stays mapped after the last reference has
/// gone, because its threads and exit handlers may outlive us.
class VendorLibrary {
 public:
  enum class Need { kRequired, kOptional };

  /// Opens the file that `override_variable` names or, if that is unset, the first of `names` that
  /// loads.
  static Result<VendorLibrary> open(const char* override_variable,
                                    std::initializer_list<const char*> names);

  /// The file that the loader chose.
  std::string path() const;

  /// Null if the library lacks the symbol.
  template <class Function>
  Function* resolve(const char* name, Need need) {
    Function* function = library_.find<Function>(name);
    if (function == nullptr && need == Need::kRequired)
      missing_.emplace_back(name);
    return function;
  }
  /// Fails if any required symbol was missing, and names them.
  Status check_complete() const;

 private:
  explicit VendorLibrary(DynamicLibrary library) : library_(std::move(library)) {}

  DynamicLibrary library_;
  std::vector<std::string> missing_;
};

}  // namespace tenure
