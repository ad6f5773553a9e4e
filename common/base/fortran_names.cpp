#include "common/base/fortran_names.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace tenure {

bool is_fortran_file(std::string_view path) {
  constexpr std::array kExtensions = {"f",   "for", "ftn", "fpp", "f77", "f90",
                                      "f95", "f03", "f08", "f18", "cuf"};
  const size_t dot = path.rfind('.');
  return dot != std::string_view::npos &&
         std::ranges::count(kExtensions, to_lower(path.substr(dot + 1))) != 0;
}

std::string_view fortran_name_of(std::string_view symbol) {
  if (symbol == "_QQmain" || symbol == "MAIN__")
    return "main";
  // flang's names are in lower case, each after a capital that says what it is.
  if (symbol.starts_with("_Q")) {
    symbol = symbol.substr(0, symbol.find('.'));
    return symbol.substr(symbol.find_last_of("BCEFMNPQST") + 1);
  }
  constexpr std::string_view kInModule = "_MOD_";
  if (const size_t mark = symbol.find(kInModule);
      mark != std::string_view::npos && symbol.starts_with("__"))
    return symbol.substr(mark + kInModule.size());
  return symbol;
}

}  // namespace tenure
