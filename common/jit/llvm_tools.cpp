#include "common/jit/llvm_tools.h"

#include <unistd.h>

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "common/os/environment.h"

namespace tenure {
namespace {

constexpr const char* kFolderVariable = "TENURE_JIT_TOOLS";

bool is_executable(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

/// The tools answer "LLVM version 19.1.7" or "LLD 19.1.7", after a vendor's name.
bool has_version(const std::string& path, int version) {
  const std::string answer = run_filter({path, "--version"}, {}).value_or("");
  return answer.find(fmt::format("LLVM version {}.", version)) != std::string::npos ||
         answer.find(fmt::format("LLD {}.", version)) != std::string::npos;
}

}  // namespace

Result<std::string> find_llvm_tool(const std::string& name, std::optional<int> version) {
  if (const std::optional<std::string> folder = env::text(kFolderVariable)) {
    if (std::string path = fmt::format("{}/{}", *folder, name); is_executable(path))
      return path;
    return fail("there is no {} in {}, which {} names", name, *folder, kFolderVariable);
  }

  const std::string search = env::text("PATH").value_or("/usr/bin:/bin");
  const std::vector<std::string_view> folders = split(search, ":");
  if (version)
    for (const std::string_view folder : folders)
      if (std::string path = fmt::format("{}/{}-{}", folder, name, *version); is_executable(path))
        return path;
  for (const std::string_view folder : folders)
    if (std::string path = fmt::format("{}/{}", folder, name);
        is_executable(path) && (!version || has_version(path, *version)))
      return path;
  return fail("there is no {} of LLVM{} in PATH: install it, or set {} to its folder", name,
              version ? fmt::format(" {}", *version) : "", kFolderVariable);
}

}  // namespace tenure
