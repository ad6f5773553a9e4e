#pragma once

// Advice is written for OpenMP in C. This puts it in the terms of the program that it is for.

#include <string>
#include <string_view>

namespace tenure {

struct Dialect {
  bool is_fortran = false;
  bool is_openacc = false;

  std::string translate(std::string text) const;
};

}  // namespace tenure
