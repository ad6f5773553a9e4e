#include "common/os/environment.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "common/base/text.h"
#include "common/os/messages.h"

namespace tenure::env {

std::optional<std::string> text(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || trim(value).empty())
    return std::nullopt;
  return value;
}

void reject(const char* name, std::string_view expected) {
  print_warning(
      fmt::format("ignoring {}=\"{}\": expected {}", name, text(name).value_or(""), expected));
}

std::optional<bool> flag(const char* name) {
  const std::optional<std::string> value = text(name);
  if (!value)
    return std::nullopt;
  const std::optional<bool> parsed = parse_flag(*value);
  if (!parsed)
    reject(name, "1, true, yes, on, 0, false, no or off");
  return parsed;
}

std::optional<int64_t> integer(const char* name, int64_t least, int64_t most) {
  const std::optional<std::string> value = text(name);
  if (!value)
    return std::nullopt;
  const std::optional<int64_t> parsed = parse_integer(*value);
  if (parsed && *parsed >= least && *parsed <= most)
    return parsed;
  reject(name, fmt::format("a whole number from {} to {}", least, most));
  return std::nullopt;
}

std::optional<uint64_t> size(const char* name, uint64_t most) {
  const std::optional<std::string> value = text(name);
  if (!value)
    return std::nullopt;
  const std::optional<uint64_t> parsed = parse_size(*value);
  if (parsed && *parsed <= most)
    return parsed;
  reject(name, parsed ? "at most " + format_size(most) : "a size such as 4096, 64K or 2GiB");
  return std::nullopt;
}

std::optional<size_t> choice(const char* name, std::initializer_list<std::string_view> words) {
  const std::optional<std::string> value = text(name);
  if (!value)
    return std::nullopt;
  const auto* found = std::ranges::find(words, to_lower(trim(*value)));
  if (found != words.end())
    return found - words.begin();
  reject(name, "one of " + join(std::vector<std::string>(words.begin(), words.end()), ", "));
  return std::nullopt;
}

}  // namespace tenure::env
