#include "check/data/endings.h"

#include <fmt/core.h>

#include "check/data/target.h"
#include "check/report/findings.h"
#include "check/words/cuda_advice.h"
#include "common/base/text.h"

namespace tenure::check {

void check_for_lost_results(const MappingPtr& mapping, const Clause& exit, Loss loss,
                            const Contents& contents, const WriterFinder& find_writer) {
  if (!contents.has_results)
    return;
  const uint64_t begin = mapping->device - contents.base;
  const uint64_t end = begin + mapping->bytes;
  const uint64_t written = contents.written.count(begin, end);
  const uint64_t unread = contents.unread.count(begin, end);
  // Scratch space is seldom read to its last element.
  const bool is_scratch =
      !mapping->clause.copies_to && !mapping->was_fetched && 2 * unread < written;
  if (unread == 0 || is_scratch)
    return;

  const uint64_t first = contents.unread.first_present(begin, end);
  const Subject subject(contents, mapping, first);
  const Clause& entry = mapping->clause;
  const bool is_unmapped = loss == Loss::kUnmapped;
  const bool ends_apart = exit.place.line != entry.place.line;
  Finding finding{
      .kind = FindingKind::kLost,
      .severity = Severity::kWarning,
      .location = exit.place,
      .headline = fmt::format("what a kernel wrote to {} is {}, and was never copied back or read",
                              subject.element, is_unmapped ? "unmapped" : "overwritten"),
      .advice =
          !is_unmapped
              ? "fetch it first with `#pragma omp target update from`, if it is needed"
              : fmt::format("use {} if the host needs it",
                            entry.spelled(entry.copies_to && !ends_apart ? "tofrom" : "from"))};
  if (const std::optional<Actor> writer = find_writer(first)) {
    finding.context = writer->sites().title();
    finding.location = writer->where().place.is_known() ? writer->where().place : exit.place;
    writer->where().explain_in(finding, writer->name() + " writes it");
  }
  if (unread != mapping->bytes)
    finding.notes.push_back({fmt::format("{} of the mapping's {} are lost", format_size(unread),
                                         format_size(mapping->bytes))});
  subject.explain_in(finding);
  if (ends_apart) {
    finding.other_location = exit.place;
    finding.notes.push_back({exit.describe(is_unmapped ? "unmaps" : "overwrites"), exit.place});
  }
  findings::report(std::move(finding));
}

void report_leak(const MappedData& mapping) {
  Finding finding{
      .kind = FindingKind::kLeak, .severity = Severity::kWarning, .location = mapping.clause.place};
  mapping.explain_in(finding);
  if (mapping.clause.is_of_cuda()) {
    describe_cuda_leak(finding, mapping);
  } else if (mapping.origin == MappedData::Origin::kAllocation) {
    finding.headline =
        fmt::format("{} from omp_target_alloc are never freed", format_size(mapping.bytes));
    finding.advice = "call omp_target_free after the last use";
  } else {
    finding.headline = fmt::format("{} ({}) is still mapped at exit",
                                   finding.variable.empty() ? "data" : finding.variable,
                                   format_size(mapping.bytes));
    finding.advice = fmt::format("end the mapping with `#pragma omp target exit data {}`",
                                 mapping.clause.spelled("delete"));
  }
  if (const auto ending = mapping.provenance ? mapping.provenance->ending() : std::nullopt) {
    finding.headline = fmt::format("{} ({}) is still mapped when {}",
                                   finding.variable.empty() ? "data" : finding.variable,
                                   format_size(mapping.bytes), ending->text);
    finding.advice += " before that";
    if (ending->place.is_known()) {
      finding.location = ending->place;
      finding.notes.insert(finding.notes.begin(), *ending);
    }
  }
  findings::report(std::move(finding));
}

}  // namespace tenure::check
