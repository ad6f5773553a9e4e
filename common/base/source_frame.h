#pragma once

#include <string>

namespace tenure {

/// A place in the source. What is not known is empty or zero.
struct SourceFrame {
  std::string file;
  int line = 0;
  int column = 0;
  std::string function;

  bool is_known() const { return line != 0 && !file.empty(); }
};

}  // namespace tenure
