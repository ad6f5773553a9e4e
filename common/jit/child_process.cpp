#include "common/jit/child_process.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

#include "common/base/text.h"

namespace tenure {
namespace {

/// A crashing tool prints pages of stack, after the line that matters.
constexpr size_t kMostErrorBytes = 2000;

/// Waits for a child, and keeps its wait status.
struct Reap {
  using Handle = pid_t;
  static constexpr Resource kKind = Resource::kProcess;

  Status operator()(pid_t child) const {
    if (int result = 0; TEMP_FAILURE_RETRY(waitpid(child, &result, 0)) == child)
      *status = result;
    else if (errno != ECHILD)
      return fail_with_errno("waitpid");
    return {};
  }

  /// Stays unset if the program ignores SIGCHLD, or reaps every child itself.
  std::optional<int>* status;
};

/// Standard input, output and error.
using Streams = std::array<Descriptor, 3>;

Result<std::optional<int>> run_and_reap(std::vector<std::string>& command, const Streams& streams) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    if (!std::string_view(*variable).starts_with("LD_PRELOAD="))
      variables.push_back(*variable);
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions{};
  int error = posix_spawn_file_actions_init(&actions);
  for (size_t target = 0; error == 0 && target < streams.size(); ++target)
    error = posix_spawn_file_actions_adddup2(&actions, streams[target].get(), target);
  if (error == 0)
    error = posix_spawn_file_actions_addclosefrom_np(&actions, streams.size());
  pid_t id = 0;
  if (error == 0)
    error =
        posix_spawn(&id, arguments.front(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return fail("cannot run {}: {}", command.front(), std::strerror(error));

  std::optional<int> status;
  {
    const Owner<Reap> child(id, {&status});
  }
  return status;
}

Result<std::string> contents_of(const Descriptor& file) {
  const Pages mapping = TENURE_TRY(map_file(fmt::format("/proc/self/fd/{}", file.get()).c_str()));
  return std::string(as_text(mapping.get()));
}

}  // namespace

std::string Finished::describe_failure() const {
  if (!status)
    return "failed";
  if (WIFSIGNALED(*status))
    return fmt::format("was killed by signal {}", WTERMSIG(*status));
  return fmt::format("exited with status {}", WEXITSTATUS(*status));
}

Result<Finished> run_to_end(std::vector<std::string> command, Bytes input) {
  // Made in this order, none is overwritten in the child even if ours are closed and 0 to 2 free.
  Streams streams;
  streams[STDIN_FILENO] = TENURE_TRY(create_memory_file("tenure-tool-input", input));
  streams[STDOUT_FILENO] = TENURE_TRY(create_memory_file("tenure-tool-output", {}));
  streams[STDERR_FILENO] = TENURE_TRY(create_memory_file("tenure-tool-errors", {}));

  const std::optional<int> status = TENURE_TRY(run_and_reap(command, streams));
  return Finished{status, TENURE_TRY(contents_of(streams[STDOUT_FILENO])),
                  TENURE_TRY(contents_of(streams[STDERR_FILENO]))};
}

Result<std::string> run_filter(std::vector<std::string> command, Bytes input) {
  const std::string program = command.front();
  Finished child = TENURE_TRY(run_to_end(std::move(command), input));
  if (child.status
          ? *child.status == 0
          : !child.output.empty() && to_lower(child.errors).find("error") == std::string::npos)
    return std::move(child.output);
  const std::string_view reason = trim(std::string_view(child.errors).substr(0, kMostErrorBytes));
  return fail("{} {}{}{}", program, child.describe_failure(), reason.empty() ? "" : ": ", reason);
}

}  // namespace tenure
