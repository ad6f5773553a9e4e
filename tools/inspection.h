#pragma once

// What `tenure inspect` finds out.

#include <optional>
#include <string>
#include <vector>

#include "common/image/image.h"

namespace tenure::tool {

struct ImageSummary {
  Target target;
  std::string architecture;
  size_t bytes;
  bool is_bitcode;
  bool holds_ptx;
  std::vector<std::string> kernels;
};

/// About one device, or about a plugin that has none.
struct Verdict {
  const char* plugin;
  std::optional<int> device;
  std::string architecture;
  /// The index of the image that would run, or why none would.
  Result<size_t> image;
};

struct Inspection {
  /// Its soname. Unset if the file names none.
  std::optional<std::string> libomptarget;
  std::vector<Result<ImageSummary>> images;
  std::vector<Verdict> verdicts;
};

/// Starts the plugins, and runs nothing of the file.
Result<Inspection> inspect_file(const std::string& path);

}  // namespace tenure::tool
