#include "common/base/kernel_names.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>

#include "common/base/fortran_names.h"

namespace tenure {
namespace {

std::string demangle(std::string_view symbol) {
  // With separate compilation, nvcc puts __nv_static_<length>_<file>_ before a static name.
  if (constexpr std::string_view kStatic = "__nv_static_"; symbol.starts_with(kStatic)) {
    size_t length = 0;
    const char* const end =
        std::from_chars(symbol.begin() + kStatic.size(), symbol.end(), length).ptr;
    symbol.remove_prefix(std::min(end - symbol.begin() + length + 2, symbol.size()));
  }
  const std::string name(symbol);
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : std::string(fortran_name_of(name));
}

struct RegionName {
  std::string function;
  std::string_view line;
};

/// __omp_offloading_<disk>_<file>_<function>_l<line>, and perhaps _<count>.
std::optional<RegionName> parse_region(std::string_view symbol) {
  constexpr std::string_view kPrefix = "__omp_offloading_";
  if (!symbol.starts_with(kPrefix))
    return std::nullopt;
  const size_t function = symbol.find('_', symbol.find('_', kPrefix.size()) + 1) + 1;
  const size_t mark = symbol.rfind("_l");
  if (function <= kPrefix.size() || mark == std::string_view::npos || mark <= function)
    return std::nullopt;
  std::string_view line = symbol.substr(mark + 2);
  line = line.substr(0, line.find_first_not_of("0123456789"));
  if (line.empty())
    return std::nullopt;
  return RegionName{demangle(symbol.substr(function, mark - function)), line};
}

/// GCC calls a region <function>$_omp_fn$<number>, and may number the function as well.
std::optional<std::string> function_around_gccs(std::string_view symbol) {
  if (symbol.find("$_omp_fn$") == std::string_view::npos)
    return std::nullopt;
  std::string function = demangle(symbol.substr(0, symbol.find('$')));
  if (function.ends_with('_'))
    function.pop_back();
  return function;
}

}  // namespace

bool is_cuda_kernel(std::string_view symbol) {
  return !symbol.starts_with("__omp_offloading_") && symbol.find("_omp_fn") == std::string::npos;
}

std::string describe_kernel(std::string_view symbol) {
  if (const std::optional<std::string> function = function_around_gccs(symbol))
    return "a region in " + *function;
  const std::optional<RegionName> region = parse_region(symbol);
  return region ? fmt::format("the target region in {} at line {}", region->function, region->line)
                : "kernel " + demangle(symbol);
}

std::string kernel_title(std::string_view symbol) {
  const std::optional<RegionName> region = parse_region(symbol);
  return region ? fmt::format("{}:{}", region->function, region->line) : demangle(symbol);
}

}  // namespace tenure
