#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/base/text.h"

namespace tenure {

/// The major version in a soname such as libomptarget.so.19.1. None for another library's.
inline std::optional<int> libomptarget_version(std::string_view soname) {
  constexpr std::string_view kStem = "libomptarget.so";
  constexpr int kLastWithoutSuffix = 14;
  if (!soname.starts_with(kStem))
    return std::nullopt;
  const std::vector<std::string_view> numbers = split(soname.substr(kStem.size()), ".");
  return numbers.empty() ? kLastWithoutSuffix : parse_integer(numbers.front());
}

}  // namespace tenure
