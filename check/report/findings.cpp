#include "check/report/findings.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

#include "check/report/files.h"
#include "check/report/filter.h"
#include "check/report/source_files.h"
#include "common/base/immortal.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "common/os/output_file.h"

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

Suppressions suppressions_from(const char* name) {
  const std::optional<std::string> path = env::text(name);
  const Result<Suppressions> read = path ? Suppressions::read(*path) : Suppressions();
  if (!read)
    print_warning(fmt::format("ignoring {}: {}", name, read.error().message));
  return read.value_or(Suppressions());
}

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun,
                     count == 1 ? "" : "s");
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
  for (SourceFrame* place : {&finding.location, &finding.other_location, &finding.mapped_at})
    complete(*place);
  for (Finding::Note& note : finding.notes)
    complete(note.place);
}

class Log {
 public:
  bool is_wanted(FindingKind kind) const { return kinds_[static_cast<size_t>(kind)]; }

  void begin(std::function<void()> last_look) {
    const std::lock_guard lock(mutex_);
    if (last_look)
      last_looks_.push_back(std::move(last_look));
  }

  void count_kernel() { kernels_.fetch_add(1, std::memory_order_relaxed); }

  enum class Printing { kHere, kByFinder };
  void report(Finding finding, Printing printing = Printing::kHere) {
    if (!is_wanted(finding.kind))
      return;
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = by_identity_.try_emplace(identity_of(finding), kSuppressed);
    if (!is_new) {
      if (known->second != kSuppressed)
        findings_[known->second].count += finding.count;
      return;
    }
    complete_places(finding);
    if (suppressions_.covers(finding))
      return;
    clear_progress();
    if (printing == Printing::kHere)
      print_note(format_finding(finding, is_terminal() && !env::text("NO_COLOR")));
    known->second = findings_.size();
    findings_.push_back(std::move(finding));
    write_files(When::kRunning);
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

  /// True if the run has failed its checks.
  bool finish() {
    if (getpid() != process_)
      return false;
    for (const std::function<void()>& look : last_looks_)
      look();
    const std::lock_guard lock(mutex_);
    clear_progress();
    write_files(When::kAtExit);
    print_note(summary());
    return count(Severity::kError) != 0 || (is_strict_ && !findings_.empty());
  }

 private:
  enum class When { kRunning, kAtExit };
  struct File {
    std::optional<OutputFile> name;
    FindingFormat format;
    std::vector<uint64_t> written_counts;  ///< By finding.
  };
  static constexpr size_t kSuppressed = SIZE_MAX;

  size_t count(Severity severity) const {
    return std::ranges::count(findings_, severity, &Finding::severity);
  }

  void clear_progress() {
    if (std::exchange(has_progress_line_, false))
      print_verbatim(kClearLine);
  }

  void write_files(When when) {
    for (auto& [name, format, written] : files_) {
      // What goes to a pipe cannot be revised.
      std::error_code ignored;
      if (!name || (when == When::kRunning && std::filesystem::is_other(name->path(), ignored)))
        continue;
      std::vector<Finding> unwritten;
      written.resize(findings_.size());
      for (size_t i = 0; i < findings_.size(); ++i)
        if (findings_[i].count != written[i])
          unwritten.emplace_back(findings_[i]).count -=
              std::exchange(written[i], findings_[i].count);
      report_failure(add_findings(name->path(), format, unwritten));
    }
  }

  std::string tally(Severity severity) const {
    std::map<FindingKind, int> counts;
    for (const Finding& finding : findings_)
      if (finding.severity == severity)
        ++counts[finding.kind];
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [kind, number] : counts)
      parts.push_back(fmt::format("{} {}", number, name_of(kind)));
    const std::string total = count_of(count(severity), name_of(severity));
    return parts.empty() ? total : fmt::format("{} ({})", total, join(parts, ", "));
  }

  std::string summary() const {
    const size_t suppressed = by_identity_.size() - findings_.size();
    return fmt::format("checked {}: {}, {}{}", count_of(kernels_, "kernel"),
                       tally(Severity::kError), tally(Severity::kWarning),
                       suppressed != 0 ? fmt::format(", {} suppressed", suppressed) : "");
  }

  const pid_t process_ = getpid();
  const FindingKinds kinds_ = kinds_from("TENURE_ONLY").value_or(~FindingKinds()) &
                              ~kinds_from("TENURE_SKIP").value_or(FindingKinds());
  const Suppressions suppressions_ = suppressions_from("TENURE_SUPPRESS");
  const bool is_strict_ = env::flag("TENURE_STRICT").value_or(false);
  const bool shows_progress_ = is_terminal() && !mpi_rank();
  std::atomic<uint64_t> kernels_ = 0;

  std::mutex mutex_;
  std::array<File, 2> files_ = {
      File{OutputFile::from_environment("TENURE_FINDINGS"), FindingFormat::kJsonLines},
      File{OutputFile::from_environment("TENURE_SARIF"), FindingFormat::kSarif}};
  std::vector<std::function<void()>> last_looks_;
  std::vector<Finding> findings_;
  std::map<std::string, size_t> by_identity_;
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
        const int64_t failure = env::integer("TENURE_SIM_MISTAKE_STATUS", 0, 255).value_or(1);
        // Only the lowest byte reaches the parent.
        if (the_log().finish() && status % 256 == 0 && failure != 0)
          std::exit(static_cast<int>(failure));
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

void count_kernel() { the_log().count_kernel(); }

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

void show_progress(std::string_view text) { the_log().show_progress(text); }

}  // namespace tenure::findings
