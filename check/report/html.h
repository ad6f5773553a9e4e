#pragma once

// Markup is made only from string literals. Whatever else goes into it is escaped, so no name, path
// or line of source can be anything but text.

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "common/os/process_wide.h"

namespace tenure {

class TENURE_PROCESS_WIDE Html {
 public:
  Html() = default;
  /// Html("<b>{}</b>", name). An argument is a number, a text or more Html.
  template <size_t kSize, class... Args>
  explicit Html(const char (&markup)[kSize], const Args&... args)
      : markup_(format(markup, as_markup(args)...)) {}

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  const std::string& markup() const { return markup_; }

 private:
  template <class... Args>
  static std::string format(std::string_view markup, const Args&... args) {
    return fmt::vformat(markup, fmt::make_format_args(args...));
  }
  static std::string as_markup(std::string_view text);
  static std::string as_markup(const Html& html) { return html.markup_; }
  template <class Number>
    requires std::is_arithmetic_v<Number>
  static Number as_markup(Number number) {
    return number;
  }

  std::string markup_;
};

}  // namespace tenure
