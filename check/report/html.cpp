#include "check/report/html.h"

namespace tenure {

std::string Html::as_markup(std::string_view text) {
  std::string markup;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos)
      markup += fmt::format("&#{};", code);
    else
      markup += (code < ' ' && c != '\n' && c != '\t') || code == 0x7F ? ' ' : c;
  }
  return markup;
}

}  // namespace tenure
