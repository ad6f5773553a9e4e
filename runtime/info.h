#pragma once

// The messages that LIBOMPTARGET_INFO asks for. Their shape is LLVM's, which people search logs
// for.

#include <atomic>
#include <cstdint>

#include "common/process/messages.h"
#include "runtime/compiler_abi.h"

namespace tenure::runtime {

/// Bit 0x10 is the plugins'.
enum class Info : uint32_t {
  kArguments = 0x1,
  kMappingExists = 0x2,
  kTable = 0x4,
  kMappingChanged = 0x8,
  kCopies = 0x20,
  kNoCounterpart = 0x40,
};

inline constinit std::atomic<uint32_t> info_mask = 0;

inline bool wants(Info topic) {
  return (info_mask.load(std::memory_order_relaxed) & static_cast<uint32_t>(topic)) != 0;
}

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
#define TENURE_INFO(topic, device, ...)                                        \
  do {                                                                         \
    if (::tenure::runtime::wants(::tenure::runtime::Info::topic)) [[unlikely]] \
      ::tenure::runtime::print_info(device, __VA_ARGS__);                      \
  } while (false)
