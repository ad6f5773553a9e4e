#include "tools/supervisor.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "common/base/text.h"
#include "common/os/messages.h"
#include "common/ownership/system.h"

namespace tenure::tool {
namespace {

/// The signals of job control are left alone, so that a shell sees this process stop and go on.
constexpr int kPassedSignals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

/// A process tells nobody when it becomes a daemon, so orphans are looked at this often.
constexpr int kOrphanPollMilliseconds = 100;
constexpr int kPollsBeforeNote = 20;

/// The processes that the command left running, and that we have adopted. A daemon has left our
/// session, and may never end, so it is not among them.
std::vector<pid_t> find_orphans() {
  std::vector<pid_t> orphans;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto process =
        static_cast<pid_t>(parse_integer(entry.path().filename().string()).value_or(0));
    siginfo_t ignored;
    const bool is_child =
        process > 0 && waitid(P_PID, process, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (is_child && getsid(process) == getsid(0))
      orphans.push_back(process);
  }
  return orphans;
}

void say_who_is_awaited(pid_t orphan) {
  std::string name;
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", orphan)), name);
  print_note(
      fmt::format("waiting for {} (process {}), which the command left running", name, orphan));
}

/// Reaps all children that have ended. The result is the status of `child`, if it is among them.
std::optional<int> reap(pid_t child) {
  std::optional<int> found;
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
    if (ended == child)
      found = status;
  return found;
}

/// The result is the last signal other than SIGCHLD, or zero.
int pass_signals(int signals, const std::vector<pid_t>& receivers) {
  int last = 0;
  for (signalfd_siginfo signal; read(signals, &signal, sizeof signal) > 0;) {
    if (signal.ssi_signo == SIGCHLD)
      continue;
    last = static_cast<int>(signal.ssi_signo);
    // What a terminal's keys send goes to the whole process group.
    if (signal.ssi_code == SI_KERNEL && (signal.ssi_signo == SIGINT || signal.ssi_signo == SIGQUIT))
      continue;
    for (const pid_t receiver : receivers)
      kill(receiver, last);
  }
  return last;
}

}  // namespace

Result<Ending> supervise(const std::function<int()>& become, int descriptor,
                         const std::function<void()>& on_readable) {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  for (const int signal : kPassedSignals)
    sigaddset(&watched, signal);
  sigset_t mask;
  sigprocmask(SIG_BLOCK, &watched, &mask);
  // While SIGCHLD is ignored, children leave no status.
  const sighandler_t child_action = std::signal(SIGCHLD, SIG_DFL);
  // Whoever reads our output may go away, and the files must still be completed.
  const sighandler_t pipe_action = std::signal(SIGPIPE, SIG_IGN);
  // The settings stay changed, so a later child gets those that the first call found.
  static const sigset_t kGivenMask = mask;
  static const sighandler_t kGivenChildAction = child_action;
  static const sighandler_t kGivenPipeAction = pipe_action;
  const Descriptor signals =
      TENURE_TRY(own_descriptor(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
  // The child writes to this only if it fails to execute the program.
  const Descriptor failure = TENURE_TRY(create_memory_file("failure", {}));
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const pid_t child = fork();
  if (child < 0)
    return fail_with_errno("fork");
  if (child == 0) {
    // SIGKILL cannot be caught and passed on, so the child asks to be killed when we are.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, kGivenChildAction);
    std::signal(SIGPIPE, kGivenPipeAction);
    sigprocmask(SIG_SETMASK, &kGivenMask, nullptr);
    const int status = become();
    std::ignore = write(failure.get(), "", 1);
    _exit(status);
  }

  std::optional<int> status;
  int quiet_polls = 0;
  for (std::vector<pid_t> running = {child}; !running.empty();) {
    std::array<pollfd, 2> sources = {{{signals.get(), POLLIN}, {descriptor, POLLIN}}};
    const int ready = poll(sources.data(), sources.size(), status ? kOrphanPollMilliseconds : -1);
    if (ready == 0 && ++quiet_polls == kPollsBeforeNote)
      say_who_is_awaited(running.front());
    if (ready == 0 || sources[0].revents != 0) {
      const int passed = pass_signals(signals.get(), running);
      // Orphans may well ignore a signal, so it ends the wait for them, and with it the run.
      const bool gives_up = passed != 0 && status;
      if (gives_up)
        status = W_EXITCODE(0, passed);
      if (const std::optional<int> ended = reap(child))
        status = ended;
      if (status)
        running = gives_up ? std::vector<pid_t>() : find_orphans();
    }
    on_readable();
  }
  const int signal = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
  return Ending{child, signal != 0 ? 128 + signal : WEXITSTATUS(*status), signal,
                lseek(failure.get(), 0, SEEK_END) == 0};
}

void end_by_signal(int signal) {
  // A core file of this process would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
}

}  // namespace tenure::tool
