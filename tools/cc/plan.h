#pragma once

// From a request to a compiler's flags. Nothing here runs a program or writes a file.

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/cc/compiler.h"
#include "tools/cc/device_library.h"
#include "tools/cc/request.h"

namespace tenure::cc {

/// What a plan may ask of this machine.
struct Machine {
  std::function<bool(const std::filesystem::path&)> has_file;
  /// The one in PATH; it may be empty.
  std::filesystem::path ptxas;
  /// The installed copy of devicertl/.
  std::filesystem::path runtime_sources;
};

struct Plan {
  /// They serve both compiling and linking.
  std::vector<std::string> flags;
  /// These come after the user's own, which they overrule.
  std::vector<std::string> last_flags;
  /// What must be compiled from devicertl/. It adds flags of its own.
  std::optional<DeviceLibrary> library;
  /// The compiler is to pack device code through Tenure (packer.h).
  bool pins_accesses = false;
  /// Each piece that the machine lacks, with how to get it. The plan works only if there is none.
  std::vector<std::string> missing;
};

Plan make_plan(const Request& request, std::span<const Target> targets, const Compiler& compiler,
               const Machine& machine);

}  // namespace tenure::cc
