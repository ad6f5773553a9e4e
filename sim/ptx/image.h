#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "sim/ptx/program.h"
#include "sim/ptx/syntax.h"

namespace tenure::sim::ptx {

/// The parsed PTX of what was given to the driver. The modules of a text point into it.
struct Image {
  std::vector<syntax::Module> modules;
  int architecture = 0;  ///< 80 for sm_80.
  LineFinder find_line;
};

Result<Image> read_text(std::string_view text);

/// Machine code is not run: the PTX comes from the copy that line tables bring along.
Result<Image> read_cubin(Bytes cubin);

}  // namespace tenure::sim::ptx
