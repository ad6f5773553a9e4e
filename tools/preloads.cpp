#include "tools/preloads.h"

#include "common/base/libomptarget_version.h"
#include "common/image/elf_file.h"
#include "common/process/system.h"
#include "tools/installation.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestVersion = 14;
constexpr int kLastVersionWithPlugins = 18;
constexpr int kNewestVersion = 23;

/// The major version of the libomptarget that the program names. A script names none.
std::optional<int> needed_libomptarget(const fs::path& program) {
  const Result<Mapping> file = map_file(program.c_str());
  const Result<ElfFile> elf = file.and_then(
      [](const Mapping& bytes) { return ElfFile::parse(bytes.get(), ElfFile::Symbols::kSkip); });
  if (!elf)
    return std::nullopt;
  for (const std::string_view library : elf->needed_libraries())
    if (const std::optional<int> version = libomptarget_version(library))
      return version;
  return std::nullopt;
}

std::vector<fs::path> plugins() {
  std::vector<fs::path> paths;
  for (const char* name : kPluginNames)
    if (fs::exists(plugin_path(name)))
      paths.push_back(plugin_path(name));
  return paths;
}

}  // namespace

Result<std::vector<fs::path>> choose_preloads(const Options& options,
                                              const std::optional<fs::path>& program) {
  if (options.stock)
    return {};
  const std::optional<int> needed = program ? needed_libomptarget(*program) : std::nullopt;
  const fs::path runtime = library_folder() / "runtime";
  const bool loads_plugins = needed && *needed <= kLastVersionWithPlugins;
  // Only our runtime knows the variables behind transfers.
  const Runtime by_default =
      loads_plugins && !options.transfers ? Runtime::kStock : Runtime::kTenure;

  if (options.runtime.value_or(by_default) == Runtime::kStock) {
    if (needed && !loads_plugins)
      return fail(
          "{} needs libomptarget {}, which loads no plugins: use --runtime tenure, or --stock for "
          "LLVM's own",
          program->string(), *needed);
    return plugins();
  }

  if (needed > kNewestVersion)
    return fail("{} needs libomptarget {}, and Tenure knows {} to {}", program->string(), *needed,
                kOldestVersion, kNewestVersion);
  std::vector<fs::path> paths = {runtime / "libtenure_runtime.so"};
  for (int version = kOldestVersion; version <= kNewestVersion; ++version)
    if (needed.value_or(version) == version)
      paths.push_back(runtime / fmt::format("libtenure_stub_{}.so", version));
  return paths;
}

}  // namespace tenure::tool
