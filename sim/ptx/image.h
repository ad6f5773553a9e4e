#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "sim/ptx/program.h"
#include "sim/ptx/syntax.h"

namespace tenure::sim::ptx {

/// What a function takes of each thread in machine code. PTX does not tell.
struct Needs {
  std::optional<uint32_t> registers;
  std::optional<uint32_t> stack_bytes;  ///< Of its own frame, with the registers that it saves.
};
using NeedsByFunction = std::map<std::string, Needs, std::less<>>;

/// The parsed PTX of what was given to the driver. The modules of a text point into it.
struct Image {
  std::vector<syntax::Module> modules;
  int architecture = 0;   ///< 80 for sm_80.
  char suffix = 0;        ///< The a of sm_90a, or zero.
  int ptx_version = 0;    ///< The highest of the modules': 78 for PTX 7.8.
  int toolkit = 0;        ///< That made a cubin: 121 for CUDA 12.1.
  NeedsByFunction needs;  ///< Empty without a cubin.
  LineFinder find_line;
  std::shared_ptr<const void> storage;  ///< Of a text that is not the caller's.
};

/// The text may be several modules, one after another.
Result<Image> read_text(std::string_view text);

/// Machine code is not run: the PTX comes from the copy that line tables bring along.
Result<Image> read_cubin(Bytes cubin);

}  // namespace tenure::sim::ptx
