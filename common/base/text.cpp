#include "common/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace tenure {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z')  // not std::tolower, which follows the program's locale
      c += 'a' - 'A';
  return lower;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of(separators), text.size());
    if (length != 0)
      pieces.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (word == "1" || word == "true" || word == "yes" || word == "on")
    return true;
  if (word == "0" || word == "false" || word == "no" || word == "off")
    return false;
  return std::nullopt;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end())
    return std::nullopt;
  return value;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const std::string lower = to_lower(trim(text));
  const size_t unit_start = std::min(lower.find_first_of("bkmgt"), lower.size());
  const std::optional<int64_t> count = parse_integer(lower.substr(0, unit_start));
  if (!count || *count < 0)
    return std::nullopt;

  const std::string_view unit = std::string_view(lower).substr(unit_start);
  if (unit.empty() || unit == "b")
    return *count;
  const size_t power = std::string_view("bkmgt").find(unit.front());
  const std::string_view rest = unit.substr(1);
  uint64_t bytes = 0;
  if (power == 0 || (!rest.empty() && rest != "b" && rest != "ib") ||
      __builtin_mul_overflow(*count, uint64_t{1} << (10 * power), &bytes))
    return std::nullopt;
  return bytes;
}

std::string format_size(uint64_t bytes) {
  if (bytes < 1024)
    return fmt::format("{} byte{}", bytes, bytes == 1 ? "" : "s");
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const size_t power = (std::bit_width(bytes) - 1) / 10;
  const double value = static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << 10 * power);
  return fmt::format("{:.4g} {}", value, kUnits[power - 1]);
}

}  // namespace tenure
