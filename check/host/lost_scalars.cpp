#include "check/host/lost_scalars.h"

#include <fmt/core.h>

#include "check/report/findings.h"

namespace tenure::check {
namespace {

/// The compiler spells one folder in several ways.
std::string without_folder(std::string_view file) {
  return std::string(file.substr(file.rfind('/') + 1));
}

}  // namespace

void LostScalars::add(const instrument::LostScalar& scalar) {
  const std::lock_guard lock(mutex_);
  scalars_.try_emplace({scalar.region_line, without_folder(scalar.file), scalar.variable},
                       Places{{"", scalar.write_line, scalar.write_column},
                              {"", scalar.read_line, scalar.read_column}});
}

void LostScalars::check(std::string_view variable, const SourceFrame& region) const {
  const std::lock_guard lock(mutex_);
  const auto found =
      scalars_.find({region.line, without_folder(region.file), std::string(variable)});
  if (found == scalars_.end())
    return;
  auto [write, read] = found->second;
  write.file = read.file = region.file;
  findings::report(
      {.kind = FindingKind::kLost,
       .severity = Severity::kWarning,
       .variable = std::string(variable),
       .location = read,
       .other_location = write,
       .mapped_at = region,
       .headline =
           fmt::format("the host reads {}, but a region has set only a copy of it", variable),
       .notes = {{"the host reads the old value", read},
                 {"the region sets its own copy", write},
                 {"a scalar that no clause names is firstprivate", region}},
       .advice = fmt::format("add map(tofrom: {0}) to the construct, or a reduction if several "
                             "threads update it; if the copy is meant, say firstprivate({0})",
                             variable)});
}

}  // namespace tenure::check
