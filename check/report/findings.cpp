#include "check/report/findings.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "check/report/channel.h"
#include "check/report/filter.h"
#include "check/report/outcome.h"
#include "check/report/source_files.h"
#include "check/report/translation.h"
#include "common/base/immortal.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"

namespace tenure::findings {
namespace {

constexpr std::string_view kClearLine = "\r\33[K";

bool is_terminal() { return isatty(STDERR_FILENO) != 0 && env::text("TERM") != "dumb"; }

std::optional<FindingKinds> kinds_from(const char* name) {
  const std::optional<std::string> text = env::text(name);
  if (!text || trim(*text).empty())
    return std::nullopt;
  const Result<FindingKinds> kinds = parse_finding_kinds(*text);
  if (!kinds)
    print_warning(fmt::format("ignoring {}: {}", name, kinds.error().message));
  return kinds ? std::optional(*kinds) : std::nullopt;
}

/// `nan` is off unless it is asked for, since many programs make infinities on purpose.
FindingKinds default_kinds() {
  return (~FindingKinds())
      .set(static_cast<size_t>(FindingKind::kNan), env::flag("TENURE_NAN").value_or(false));
}

Suppressions suppressions_from(const char* name) {
  const std::optional<std::string> path = env::text(name);
  const Result<Suppressions> read = path ? Suppressions::read(*path) : Suppressions();
  if (!read)
    print_warning(fmt::format("ignoring {}: {}", name, read.error().message));
  return read.value_or(Suppressions());
}

/// NVIDIA's line tables have no columns, so point at the variable, or else at the statement.
void add_column(SourceFrame& place, const std::string& variable) {
  if (place.column != 0)
    return;
  const std::string line = source_line(place.file, place.line).value_or("");
  const auto is_in_name = [&](size_t at) {
    return at < line.size() &&
           (std::isalnum(static_cast<unsigned char>(line[at])) != 0 || line[at] == '_');
  };
  size_t at = variable.empty() ? std::string::npos : line.find(variable);
  while (at != std::string::npos && (is_in_name(at - 1) || is_in_name(at + variable.size())))
    at = line.find(variable, at + 1);
  place.column =
      static_cast<int>((at != std::string::npos ? at : line.find_first_not_of(" \t")) + 1);
}

/// A construct's file is named as the compiler was given it, and an instruction's in full.
void complete_places(Finding& finding) {
  const std::string known = finding.location.file;
  const auto complete = [&](SourceFrame& place) {
    if (!place.is_known())
      return;
    if (known.ends_with('/' + short_path(place.file)))
      place.file = known;
    add_column(place, finding.variable);
  };
  for (SourceFrame* place :
       {&finding.location, &finding.other_location, &finding.mapped_at, &finding.allocated_at})
    complete(*place);
  for (Finding::Note& note : finding.notes)
    complete(note.place);
}

class Log {
 public:
  bool is_wanted(FindingKind kind) const { return kinds_[static_cast<size_t>(kind)]; }

  void begin(std::function<void()> last_look) {
    const std::lock_guard lock(mutex_);
    last_looks_.push_back(std::move(last_look));
    // Each process that is checked gets its files, even if it finds nothing.
    pass_on({});
  }

  void add(const Tally& part) {
    const std::lock_guard lock(mutex_);
    pass_on(part);
  }

  enum class Printing { kHere, kByFinder };
  void report(Finding finding, Printing printing = Printing::kHere) {
    if (!is_wanted(finding.kind))
      return;
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = seen_.try_emplace(identity_of(finding));
    Tally& part = known->second;
    if (is_new) {
      complete_places(finding);
      translate(finding);
      if (suppressions_.covers(finding)) {
        part.suppressed.insert(known->first);
      } else {
        part.findings.push_back(finding);
        clear_progress();
        if (printing == Printing::kHere &&
            (finding.severity != Severity::kExcused || shows_excused_))
          print_note(format_finding(finding, is_terminal() && !env::text("NO_COLOR")));
      }
    }
    for (Finding& first : part.findings)
      first.count = finding.count;
    pass_on(part);
  }

  void show_progress(std::string_view text) {
    if (!shows_progress_)
      return;
    const std::lock_guard lock(mutex_);
    clear_progress();
    winsize size = {};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    has_progress_line_ = !text.empty();
    if (has_progress_line_)
      print_verbatim(fmt::format("tenure: {}", text).substr(0, size.ws_col - size_t{1}));
  }

  /// The result is the status that the process is to exit with.
  int finish(int status) {
    if (getpid() != process_)
      return status;
    for (const std::function<void()>& look : last_looks_)
      look();
    return conclude(status);
  }

  int conclude(int status) {
    const std::lock_guard lock(mutex_);
    clear_progress();
    return own_outcome_
               ? own_outcome_->conclude(status, "the program reached no construct on a device")
               : status;
  }

 private:
  void clear_progress() {
    if (std::exchange(has_progress_line_, false))
      print_verbatim(kClearLine);
  }

  /// If `tenure check` cannot be reached, this process writes the files and the summary itself.
  void pass_on(const Tally& part) {
    if (collector_ && send_to_collector(*collector_, part))
      return;
    if (!own_outcome_)
      own_outcome_.emplace(program_invocation_name);
    own_outcome_->add(getpid(), part);
  }

  const pid_t process_ = getpid();
  const FindingKinds kinds_ = kinds_from("TENURE_ONLY").value_or(default_kinds()) &
                              ~kinds_from("TENURE_SKIP").value_or(FindingKinds());
  const Suppressions suppressions_ = suppressions_from("TENURE_SUPPRESS");
  const std::optional<std::string> collector_ = env::text(kCollectorVariable);
  const bool shows_excused_ = env::flag("TENURE_SHOW_EXCUSED").value_or(false);
  const bool shows_progress_ = is_terminal() && !mpi_rank();

  std::mutex mutex_;
  std::vector<std::function<void()>> last_looks_;
  /// For the identity of each finding that has been seen, what to pass on when it comes again.
  std::map<std::string, Tally> seen_;
  std::optional<Outcome> own_outcome_;
  bool has_progress_line_ = false;
};

constinit std::atomic<bool> has_log = false;

Log& the_log() {
  static Immortal<Log> log;
  has_log.store(true, std::memory_order_relaxed);
  return *log;
}

/// A handler that a finaliser registers runs after all finalisers. The C library lets it call exit
/// again, and goes on with the handlers that are left.
[[gnu::destructor]] void finish_after_finalisers() {
  if (!has_log)
    return;
  on_exit(
      [](int status, void*) {
        // Only the lowest byte reaches the parent.
        if (const int wanted = the_log().finish(status & 0xFF); wanted != (status & 0xFF))
          std::exit(wanted);
      },
      nullptr);
}

}  // namespace

bool are_wanted() {
  static const bool is_on = env::flag("TENURE_CHECKS").value_or(false);
  return is_on;
}

bool is_wanted(FindingKind kind) { return the_log().is_wanted(kind); }

void begin(std::function<void()> last_look) { the_log().begin(std::move(last_look)); }

void count_kernel() {
  Tally part;
  part.kernels = 1;
  the_log().add(part);
}

void note_data_on_device() {
  static constinit std::atomic<bool> is_noted = false;
  if (is_noted.exchange(true))
    return;
  Tally part;
  part.has_data = true;
  the_log().add(part);
}

void report(Finding finding) { the_log().report(std::move(finding)); }

void report_all(std::vector<Finding> findings) {
  std::map<std::string, Finding*> firsts;
  for (Finding& finding : findings)
    if (const auto [first, is_new] = firsts.try_emplace(identity_of(finding), &finding); !is_new)
      first->second->count += std::exchange(finding.count, 0);
  for (Finding& finding : findings)
    if (finding.count != 0)
      report(std::move(finding));
}

std::string record(const Mistake& mistake, std::string_view place, std::string_view line) {
  if (are_wanted()) {
    Finding finding = finding_for(mistake, place);
    const size_t colon = line.rfind(':');
    finding.location = {std::string(line.substr(0, colon)),
                        static_cast<int>(parse_integer(line.substr(colon + 1)).value_or(0))};
    the_log().report(std::move(finding), Log::Printing::kByFinder);
  }
  return format_mistake(mistake, line.empty() ? place : fmt::format("{}\n  at {}", place, line));
}

void note_limit(std::string_view what_happened) {
  Tally part;
  part.limits.emplace(what_happened);
  the_log().add(part);
}

void conclude_as_interrupted() {
  Tally part;
  part.is_interrupted = true;
  the_log().add(part);
  the_log().conclude(EXIT_FAILURE);
}

void end_process(std::string_view why) {
  note_limit(why);
  the_log().conclude(EXIT_FAILURE);
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

void show_progress(std::string_view text) { the_log().show_progress(text); }

}  // namespace tenure::findings
