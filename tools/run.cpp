#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/commands.h"
#include "tools/device_choice.h"
#include "tools/launch_environment.h"
#include "tools/mix_ups.h"
#include "tools/output_files.h"

namespace tenure::tool {
namespace {

// These are the exit statuses that shells use.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

}  // namespace

int become(std::vector<std::string> command) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command)
    argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv.front(), argv.data());

  const int reason = errno;
  const bool is_here =
      command.front().find('/') == std::string::npos && access(argv.front(), X_OK) == 0;
  print_error(fmt::format("cannot run {}: {}{}", command.front(), std::strerror(reason),
                          is_here ? fmt::format(" (did you mean ./{}?)", command.front()) : ""));
  return reason == ENOENT ? kNotFound : kCannotExecute;
}

std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos)
    return name;
  const std::string search = env::text("PATH").value_or("/bin:/usr/bin");
  for (const std::string_view folder : split(search, ":"))
    if (auto path = std::filesystem::path(folder) / name;
        access(path.c_str(), X_OK) == 0 && is_regular_file(path))
      return path;
  return name;
}

Result<int> run(Options options, std::vector<std::string> command) {
  const std::filesystem::path program = find_program(command.front());
  TENURE_TRY(refuse_to_run_source(program));
  EnvironmentChanges changes;
  if (options.chooses_gpu &&
      TENURE_TRY(choose_devices(options, changes, program)) == DeviceChoice::kHostOnly &&
      options.kernels)
    print_warning(fmt::format(
        "{} has no image for the software GPU, so no costs are counted: build it with `tenure cc "
        "--for nvidia` or `--for amd`",
        program.string()));
  warn_of_idle_checks(options, program);
  warn_of_gccs_runtime(options, program);
  TENURE_TRY(start_page(options, command.front(), /*has_findings=*/false));
  apply(changes);
  apply(TENURE_TRY(launch_environment(options, program)));
  return become(std::move(command));
}

Result<int> print_environment(const Options& options) {
  warn_of_idle_checks(options, std::nullopt);
  std::fputs(as_shell_commands(TENURE_TRY(launch_environment(options, std::nullopt))).c_str(),
             stdout);
  return 0;
}

}  // namespace tenure::tool
