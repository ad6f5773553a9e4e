#pragma once

#include <string_view>

namespace tenure {

/// By its extension.
bool is_fortran_file(std::string_view path);

/// The name in the source of a symbol from flang or gfortran: "orders" for _QMsettingsEorders and
/// for __settings_MOD_orders. Any other symbol stays as it is.
std::string_view fortran_name_of(std::string_view symbol);

}  // namespace tenure
