#pragma once

#include <string_view>

#include "common/base/error.h"

namespace tenure::runtime {

/// OMP_TARGET_OFFLOAD.
enum class Policy { kDefault, kMandatory, kDisabled };

/// The first call reads the runtime's variables.
Policy policy();

/// Prints the error and aborts, as OpenMP asks when a construct cannot run. Exit handlers do not
/// run: the program may hold locks that they need.
[[noreturn]] void terminate(std::string_view message);
[[noreturn]] void terminate_for_memory() noexcept;

/// What to print of an error. A mistake that a check has found is printed here, whole.
std::string reason_for(const Error& error);

/// The result of `body`, for an entry that C calls.
template <class Body>
auto without_exceptions(Body&& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    terminate_for_memory();
  }
}

}  // namespace tenure::runtime
