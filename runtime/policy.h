#pragma once

#include <string_view>

namespace tenure::runtime {

/// OMP_TARGET_OFFLOAD.
enum class Policy { kDefault, kMandatory, kDisabled };

/// The first call reads the runtime's variables.
Policy policy();

/// Prints the error and aborts, as OpenMP asks when a construct cannot run. Exit handlers do not
/// run: the program may hold locks that they need.
[[noreturn]] void terminate(std::string_view message);

}  // namespace tenure::runtime
