#pragma once

#include <memory>
#include <string_view>

#include "common/device/backend.h"
#include "common/ownership/owner.h"

namespace tenure {

/// Ends a back end's object, so that a release that fails names the device.
struct EndOnDevice {
  void operator()(backend::Object* object) const {
    const std::string_view outer = std::exchange(releasing_device(), label);
    delete object;
    releasing_device() = outer;
  }

  /// The Device's, which outlives all that it owns.
  std::string_view label;
};

/// How a Device and its pools hold what the back end made.
template <class T>
using OnDevice = std::unique_ptr<T, EndOnDevice>;

template <class T>
OnDevice<T> on_device(std::unique_ptr<T> object, std::string_view label) {
  return {object.release(), {label}};
}

/// `result`, with what was being done in front of its error, if it has one.
template <class T, class... Args>
Result<T> in_context(Result<T> result, fmt::format_string<Args...> format, Args&&... args) {
  if (!result) [[unlikely]]
    return fail(result.error(), format, std::forward<Args>(args)...);
  return result;
}

}  // namespace tenure
