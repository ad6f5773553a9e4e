#pragma once

// The messages that LIBOMPTARGET_INFO asks for. Their shape is LLVM's, which people search logs
// for.

#include <atomic>
#include <cstdint>

#include "common/process/info_mask.h"
#include "common/process/messages.h"
#include "runtime/compiler_abi.h"

namespace tenure::runtime {

/// One line with its prefix.
std::string info_line(int device, std::string_view text);

template <class... Args>
[[gnu::cold, gnu::noinline]] void print_info(int device, fmt::format_string<Args...> format,
                                             Args&&... args) {
  print_verbatim(info_line(device, fmt::vformat(format, fmt::make_format_args(args...))));
}

/// `activity` is such as "Entering OpenMP kernel".
void print_clauses(int device, std::string_view activity, const char* construct,
                   const Clauses& clauses);

/// The expression in a list item's name, or "unknown".
std::string_view info_name(const char* name);

}  // namespace tenure::runtime

/// TENURE_INFO(kCopies, device, "Copying {}", size). It evaluates the rest only when it prints.
#define TENURE_INFO(topic, device, ...)                      \
  do {                                                       \
    if (::tenure::wants(::tenure::Info::topic)) [[unlikely]] \
      ::tenure::runtime::print_info(device, __VA_ARGS__);    \
  } while (false)
