#include "check/report/outcome.h"

#include <filesystem>
#include <utility>

#include "check/report/page.h"
#include "common/os/environment.h"
#include "common/os/messages.h"

namespace tenure {

Outcome::Outcome(std::string program) : program_(std::move(program)) {
  for (const auto& [variable, format] : kFindingFiles)
    if (std::optional<OutputFile> file = OutputFile::from_environment(variable))
      wanted_files_.emplace_back(std::move(*file), format);
}

void Outcome::add(pid_t process, const Tally& part) {
  tally_.add(part);
  if (page::file())
    pages_[page::file()->path_for(process)].add(part);
  for (const auto& [wanted, format] : wanted_files_) {
    const std::string path = wanted.path_for(process);
    File& file = files_.try_emplace(path, format).first->second;
    file.unwritten.add(part);
    bool has_new_finding = false;
    for (const Finding& finding : part.findings)
      has_new_finding |= file.known.insert(identity_of(finding)).second;
    // What goes to a pipe cannot be revised, so it waits for the end.
    if (std::error_code ignored; has_new_finding && !std::filesystem::is_other(path, ignored))
      write(path, file);
  }
}

void Outcome::write(const std::string& path, File& file) {
  std::erase_if(file.unwritten.findings,
                [](const Finding& finding) { return finding.severity == Severity::kExcused; });
  const Status written = add_findings(path, file.format, file.unwritten, program_);
  file.unwritten = {};
  report_failure(written);
  has_failed_to_write_ |= !written;
}

int Outcome::conclude(int status, std::string_view why_nothing_was_offloaded) {
  for (auto& [path, file] : files_) {
    file.unwritten.is_interrupted = tally_.is_interrupted;
    write(path, file);
  }

  const bool is_empty = !tally_.has_offloaded() && tally_.findings.empty() &&
                        !tally_.is_interrupted &&
                        !env::flag("TENURE_ALLOW_NOTHING").value_or(false);
  if (is_empty)
    print_error(
        fmt::format("nothing was offloaded, so nothing was checked: {}\n  try: if that is "
                    "as it should be, add --allow-nothing",
                    why_nothing_was_offloaded));
  else
    print_note(tally_.summary());

  for (const auto& [path, tally] : pages_) {
    const Status added = page::add(
        path, page::Part::kFindings, "Findings",
        page::show_findings(
            tally, is_empty ? fmt::format("nothing was checked: {}", why_nothing_was_offloaded)
                            : tally.summary()));
    report_failure(added);
    has_failed_to_write_ |= !added;
  }

  const bool is_strict = env::flag("TENURE_STRICT").value_or(false);
  const bool has_failed = is_empty || has_failed_to_write_ || tally_.is_interrupted ||
                          tally_.count(Severity::kError) != 0 ||
                          (is_strict && tally_.count(Severity::kWarning) != 0);
  return status == 0 && has_failed
             ? static_cast<int>(env::integer("TENURE_SIM_MISTAKE_STATUS", 0, 255).value_or(1))
             : status;
}

}  // namespace tenure
