#include "tools/preloads.h"

#include "common/base/libomptarget_version.h"
#include "common/image/elf_file.h"
#include "common/os/environment.h"
#include "common/ownership/system.h"
#include "tools/installation.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestVersion = 14;
constexpr int kLastVersionWithPlugins = 18;
constexpr int kNewestVersion = 23;

/// How a program links libomptarget. A script does not.
struct Link {
  std::string soname;
  std::string run_path;
};

std::optional<Link> link_of(const fs::path& program) {
  const Result<Pages> file = map_file(program.c_str());
  const Result<ElfFile> elf = file.and_then(
      [](const Pages& bytes) { return ElfFile::parse(bytes.get(), ElfFile::Symbols::kSkip); });
  if (!elf)
    return std::nullopt;
  for (const std::string_view library : elf->needed_libraries())
    if (library.starts_with("libomptarget.so"))
      return Link{std::string(library), std::string(elf->run_path())};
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
  const std::optional<Link> link = program ? link_of(*program) : std::nullopt;
  const std::optional<int> needed = link ? libomptarget_version(link->soname) : std::nullopt;
  // AMD's 17git and 18git, whose kernels' arguments changed between releases of one name.
  if (link && (!needed || (link->soname.ends_with("git") && *needed <= kLastVersionWithPlugins)))
    return fail("{} needs {}, which Tenure does not replace: use --stock", program->string(),
                link->soname);
  const fs::path runtime = library_folder() / "runtime";
  const bool loads_plugins = needed && *needed <= kLastVersionWithPlugins;

  if (options.runtime == Runtime::kStock) {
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
  if (env::flag("TENURE_CHECKS").value_or(false))
    paths.push_back(library_folder() / "libtenure_host_checks.so");
  const bool is_snapshot = link && link->soname.ends_with("git");
  for (int version = kOldestVersion; version <= kNewestVersion; ++version) {
    if (needed.value_or(version) != version)
      continue;
    if (!is_snapshot)
      paths.push_back(runtime / fmt::format("libtenure_stub_{}.so", version));
    if (is_snapshot || (!needed && version > kLastVersionWithPlugins))
      paths.push_back(runtime / fmt::format("libtenure_stub_{}.0git.so", version));
  }
  return paths;
}

std::optional<fs::path> stock_plugin_folder(const fs::path& program) {
  constexpr std::string_view kOrigin = "$ORIGIN";
  const std::optional<Link> link = link_of(program);
  if (!link || link->soname != "libomptarget.so.16")
    return std::nullopt;
  // The last is where the loader's own folders lead on Debian.
  const std::string folders = link->run_path + ":/usr/lib/llvm-16/lib";
  for (const std::string_view written : split(folders, ":")) {
    std::string folder(written);
    if (folder.starts_with(kOrigin))
      folder.replace(0, kOrigin.size(), fs::canonical(program).parent_path());
    if (std::error_code ignored; fs::exists(fs::path(folder) / link->soname, ignored))
      return fs::canonical(fs::path(folder) / link->soname).parent_path();
  }
  return std::nullopt;
}

}  // namespace tenure::tool
