#pragma once

#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/device/types.h"

namespace tenure::loader {

/// A freestanding GPU program, as LLVM's libc builds them, and how to run it.
struct Invocation {
  /// The first is the image's path.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  /// Of _start.
  LaunchShape shape;
  bool prints_resource_usage = false;
};

/// Runs the program on the first device of its target, through a plugin in `plugin_folder`, and
/// gives its exit status. Whatever it took has been given back on return.
Result<int> run_program(const std::string& plugin_folder, const Invocation& invocation);

}  // namespace tenure::loader
