#include "check/host/lost_scalars.h"

#include <fmt/core.h>

#include "check/report/findings.h"
#include "common/base/immortal.h"

namespace tenure::check {
namespace {

/// The compiler spells one folder in several ways.
std::string without_folder(std::string_view file) {
  return std::string(file.substr(file.rfind('/') + 1));
}

}  // namespace

LostScalars& LostScalars::get() { return immortal<LostScalars>(); }

void LostScalars::add(const instrument::LostScalar& scalar) {
  const std::lock_guard lock(mutex_);
  notes_[{scalar.region_line, without_folder(scalar.file)}].try_emplace(
      scalar.variable, Note{scalar.variable,
                            {"", scalar.write_line, scalar.write_column},
                            {"", scalar.read_line, scalar.read_column}});
}

std::map<std::string, LostScalars::Note> LostScalars::notes_at(const SourceFrame& region) const {
  const std::lock_guard lock(mutex_);
  const auto found = notes_.find({region.line, without_folder(region.file)});
  return found != notes_.end() ? found->second : std::map<std::string, Note>();
}

void LostScalars::check(std::string_view variable, const SourceFrame& region) const {
  for (const auto& [name, note] : notes_at(region))
    if (variable.empty() || name == variable)
      note.report(region);
}

void LostScalars::Note::report(const SourceFrame& region) const {
  const SourceFrame written{region.file, write.line, write.column};
  Finding finding{.severity = Severity::kWarning, .variable = variable, .mapped_at = region};
  if (read.line == 0) {
    finding.kind = FindingKind::kRace;
    finding.location = written;
    finding.headline = fmt::format("the threads of a loop share {}, and set it", variable);
    finding.notes = {{"each thread sets it", written},
                     {"no clause makes it private: that is up to the compiler", region}};
    finding.advice = fmt::format("add private({}) to the construct", variable);
  } else {
    finding.kind = FindingKind::kLost;
    finding.location = {region.file, read.line, read.column};
    finding.other_location = written;
    finding.headline =
        fmt::format("the host reads {}, but a region has set only a copy of it", variable);
    finding.notes = {{"the host reads the old value", finding.location},
                     {"the region sets its own copy", written},
                     {"a scalar that no clause names is firstprivate", region}};
    finding.advice = fmt::format(
        "add map(tofrom: {0}) to the construct, or a reduction if several threads update it; if "
        "the copy is meant, say firstprivate({0})",
        variable);
  }
  findings::report(std::move(finding));
}

}  // namespace tenure::check
