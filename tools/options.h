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
  /// Keep LLVM's own runtime and plugins.
  bool stock = false;
  /// Unset leaves it to what the program links.
  std::optional<Runtime> runtime;
  bool leaks = false;
  bool check = false;
  bool transfers = false;
  std::optional<std::string> profile;
  std::optional<std::string> report;
  std::optional<std::string> sim_report;
};

}  // namespace tenure::tool
