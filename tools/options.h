#pragma once

#include <optional>
#include <set>
#include <string>

namespace tenure::tool {

enum class SoftwareGpu { kNvidia, kAmd };
enum class Runtime { kStock, kTenure };

/// What `run` and `env` were asked for, by option or by variable.
struct Options {
  std::set<SoftwareGpu> software_gpus;
  /// With --sim auto, the program's images choose the GPU if `software_gpus` is empty.
  bool chooses_gpu = false;
  /// Keep LLVM's own runtime and plugins.
  bool stock = false;
  /// Whose libomptarget loads the plugins, unless `stock` is set.
  Runtime runtime = Runtime::kTenure;
  bool leaks = false;
  bool check = false;
  bool transfers = false;
  bool kernels = false;
  std::optional<std::string> html;
  std::optional<std::string> profile;
  std::optional<std::string> report;
  std::optional<std::string> sim_report;
};

}  // namespace tenure::tool
