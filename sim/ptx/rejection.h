#pragma once

#include "common/base/error.h"

namespace tenure::sim::ptx {

/// Unwinds the parser or the linker, whose entry points turn it into a Result.
struct Rejection {
  std::string reason;
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void reject(fmt::format_string<Args...> format,
                                                   Args&&... args) {
  throw Rejection{fmt::vformat(format, fmt::make_format_args(args...))};
}

}  // namespace tenure::sim::ptx
