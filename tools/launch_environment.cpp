#include "tools/launch_environment.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/ownership/system.h"
#include "tools/installation.h"
#include "tools/preloads.h"

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNextGenPlugins = "LIBOMPTARGET_NEXTGEN_PLUGINS";
/// Without it, gcc's AddressSanitizer refuses to start behind any preload.
constexpr std::string_view kAllowPreloads = "verify_asan_link_order=0";

std::optional<std::string> as_list(const std::vector<std::string>& items) {
  return items.empty() ? std::nullopt : std::optional(join(items, ":"));
}

bool is_our_library(std::string_view path) {
  return fs::path(path).filename().string().starts_with("libtenure_");
}

/// `folders`, and then the user's folders exactly as they were: an empty one means the current
/// folder.
std::optional<std::string> library_path_with(std::vector<std::string> folders) {
  const std::string our_folder = library_folder();
  if (const std::optional<std::string> given = env::text("LD_LIBRARY_PATH")) {
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = given->find(':', start);
      if (std::string folder = given->substr(start, end - start);
          !(folder + '/').starts_with(our_folder + '/'))
        folders.push_back(std::move(folder));
    }
  }
  return as_list(folders);
}

}  // namespace

std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

void set_unless_given(EnvironmentChanges& changes, const char* name, const std::string& value) {
  if (!env::text(name))
    changes.try_emplace(name, value);
}

Result<std::string> output_path(const std::string& given) {
  if (given.empty())
    return fail("a file name is empty");
  const fs::path path = fs::absolute(given);
  if (fs::is_directory(path))
    return fail("cannot write {}: it is a folder", given);
  if (access((fs::exists(path) ? path : path.parent_path()).c_str(), W_OK) != 0)
    return fail("cannot write {}: {}", given, std::strerror(errno));
  // A %p in the current folder's name must not become the process id, so it is escaped.
  std::string folder = fs::path(given).is_absolute() ? "" : (fs::current_path() / "").string();
  for (size_t at = 0; (at = folder.find("%p", at)) != std::string::npos; at += 3)
    folder.insert(at, "%");
  return folder + given;
}

Result<EnvironmentChanges> launch_environment(const Options& options,
                                              const std::optional<fs::path>& program) {
  if (library_folder().string().find_first_of(":;") != std::string::npos)
    return fail("the loader cannot use {}, whose name has a colon or a semicolon: move Tenure",
                library_folder().string());
  EnvironmentChanges changes;
  std::vector<std::string> folders;
  std::vector<std::string> preloads;

  for (const SoftwareGpu gpu : options.software_gpus) {
    const bool is_nvidia = gpu == SoftwareGpu::kNvidia;
    folders.push_back(library_folder() / "sim" / (is_nvidia ? "nvidia" : "amd"));
    changes[is_nvidia ? "TENURE_CUDA_LIBRARY" : "TENURE_HSA_LIBRARY"] = std::nullopt;
  }

  for (const fs::path& library : TENURE_TRY(choose_preloads(options, program))) {
    if (!fs::exists(library))
      return fail("{} is missing from this installation", library.string());
    // LD_PRELOAD is split at spaces, so such a library is found by search instead.
    const bool has_space = library.string().find(' ') != std::string::npos;
    preloads.push_back(has_space ? library.filename() : library);
    if (has_space && std::ranges::count(folders, library.parent_path().string()) == 0)
      folders.push_back(library.parent_path());
  }

  // The user's come first, since a sanitizer or an allocator may have to.
  const std::string given = env::text("LD_PRELOAD").value_or("");
  std::vector<std::string_view> users = split(given, ": ");
  const bool had_ours = std::erase_if(users, is_our_library) != 0;
  if (!preloads.empty()) {
    changes[kNextGenPlugins] = "0";  // or 16 tries other names first
    if (const auto asan = env::text("ASAN_OPTIONS");
        !asan || asan->find(kAllowPreloads) == std::string::npos)
      changes["ASAN_OPTIONS"] = (asan ? *asan + ':' : "") + std::string(kAllowPreloads);
  } else if (had_ours) {
    changes[kNextGenPlugins] = std::nullopt;
  }
  preloads.insert(preloads.begin(), users.begin(), users.end());
  changes["LD_PRELOAD"] = as_list(preloads);
  std::optional<std::string>& library_path = changes["LD_LIBRARY_PATH"];
  library_path = library_path_with(std::move(folders));
  if (const auto folder = options.stock && program ? stock_plugin_folder(*program) : std::nullopt)
    library_path = (library_path ? *library_path + ':' : "") + folder->string();

  if (options.leaks)
    changes["TENURE_LEAKS"] = "1";
  if (options.check)
    changes["TENURE_CHECK"] = "1";
  if (options.transfers)
    changes["TENURE_TRANSFERS"] = "1";
  if (options.kernels)
    changes["TENURE_KERNELS"] = "1";
  if (options.html)
    changes["TENURE_HTML"] = TENURE_TRY(output_path(*options.html));
  if (options.profile)
    changes["TENURE_PROFILE"] = TENURE_TRY(output_path(*options.profile));
  if (options.report)
    changes["TENURE_REPORT"] = TENURE_TRY(output_path(*options.report));
  if (options.sim_report)
    changes["TENURE_SIM_REPORT"] = TENURE_TRY(output_path(*options.sim_report));

  std::erase_if(changes, [](const auto& change) {
    return !change.second && std::getenv(change.first.c_str()) == nullptr;
  });
  return changes;
}

bool apply(const EnvironmentChanges& changes) {
  bool was_different = false;
  for (const auto& [name, value] : changes) {
    was_different |= env::text(name.c_str()) != value;
    if (value)
      setenv(name.c_str(), value->c_str(), 1);
    else
      unsetenv(name.c_str());
  }
  return was_different;
}

Status apply_to_this_process(Options options, char** argv) {
  options.stock = true;
  if (!apply(TENURE_TRY(launch_environment(options, std::nullopt))))
    return {};
  execv(fs::read_symlink("/proc/self/exe").c_str(), argv);
  return fail_with_errno("starting again with the new library path");
}

std::string as_shell_commands(const EnvironmentChanges& changes) {
  std::string commands;
  for (const auto& [name, value] : changes)
    commands += value ? fmt::format("export {}={}\n", name, shell_quoted(*value))
                      : fmt::format("unset {}\n", name);
  return commands;
}

}  // namespace tenure::tool
