#include "runtime/source_text.h"

#include <mutex>
#include <set>

#include "common/base/error.h"
#include "common/base/immortal.h"

namespace tenure::runtime {
namespace {

/// Both kinds of string are fields that each follow a semicolon.
std::string_view field(const char* text, int index) {
  std::string_view rest = text != nullptr ? text : "";
  for (int skipped = 0; skipped <= index; ++skipped) {
    const size_t separator = rest.find(';');
    if (separator == std::string_view::npos)
      return {};
    rest.remove_prefix(separator + 1);
  }
  rest = rest.substr(0, rest.find(';'));
  return rest == "unknown" ? std::string_view() : rest;
}

}  // namespace

std::string_view expression_of(const char* name) { return field(name, 0); }

std::string location_of(const char* construct) {
  const std::string_view file = field(construct, 0);
  return file.empty() ? std::string() : fmt::format("{}:{}", file, field(construct, 2));
}

std::string describe(const char* name, Range range) {
  const std::string bytes = fmt::format("{} bytes at {:#x}", range.size(), range.begin);
  const std::string_view expression = expression_of(name);
  return expression.empty() ? "an item of " + bytes : fmt::format("'{}' ({})", expression, bytes);
}

const char* preserve(const char* text) {
  static constinit std::mutex mutex;
  static Immortal<std::set<std::string, std::less<>>> copies;
  const std::lock_guard lock(mutex);
  return copies->emplace(text).first->c_str();
}

}  // namespace tenure::runtime
