#include "common/rpc/c_format.h"

#include <bit>
#include <cstdio>

namespace tenure::rpc {
namespace {

constexpr std::string_view kLongLengths = "lLjzt";

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

template <class T>
std::string print(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

/// `prefix` is all from the percent sign up to the conversion's letter.
std::string convert(std::string_view prefix, char letter, FormatArguments& arguments) {
  std::string flags;
  for (const char c : prefix) {
    if (c != '*') {
      if (!is_one_of(c, kLongLengths))
        flags += c;
    } else if (const auto number = static_cast<int32_t>(arguments.take(4));
               number < 0 && flags.ends_with('.')) {
      flags.pop_back();  // a negative precision is none
    } else {
      flags += std::to_string(number);
    }
  }

  const bool is_long = prefix.find_first_of(kLongLengths) != std::string_view::npos;
  if (is_one_of(letter, "bBdiouxX") && is_long)
    return print(flags + "ll" + letter, static_cast<long long>(arguments.take(8)));
  if (is_one_of(letter, "bBcdiouxX"))
    return print(flags + letter, static_cast<int32_t>(arguments.take(4)));
  if (is_one_of(letter, "aAeEfFgG"))
    return print(flags + letter, std::bit_cast<double>(arguments.take(8)));
  if (letter == 'p')
    return print(flags + letter, std::bit_cast<void*>(arguments.take(8)));
  if (letter == 's') {
    const uint64_t address = arguments.take(8);
    return print(flags + letter, address != 0 ? arguments.text_at(address).c_str() : "(null)");
  }
  return letter == '%' ? "%" : std::string(prefix) + letter;
}

}  // namespace

std::string c_format(std::string_view format, FormatArguments& arguments) {
  std::string text;
  for (;;) {
    const size_t start = std::min(format.find('%'), format.size());
    const size_t end = format.find_first_not_of("#0- +123456789.*hlLjzt", start + 1);
    if (end == std::string_view::npos)
      return text.append(format);
    text += format.substr(0, start);
    text += convert(format.substr(start, end - start), format[end], arguments);
    format.remove_prefix(end + 1);
  }
}

}  // namespace tenure::rpc
