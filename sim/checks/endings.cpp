#include "sim/checks/endings.h"

#include <fmt/core.h>

#include "check/report/findings.h"
#include "common/base/text.h"
#include "sim/checks/target.h"

namespace tenure::sim::checks {

void check_for_lost_results(const MappingPtr& mapping, const Clause& exit, Shadow& shadow,
                            const WorkHistory& history) {
  if (shadow.last_written == 0)
    return;
  // A transfer clears all stamps, and a write clears the reads before it.
  uint64_t written = 0;
  uint64_t unread = 0;
  uint64_t first_offset = 0;
  Stamp first = 0;
  shadow.scan(mapping->device - shadow.base, mapping->bytes, [&](const Cell& cell) {
    const Stamp write = peek(cell.write);
    if (write == 0)
      return;
    written += cell.bytes;
    const Stamp read = peek(cell.read);
    if (read != 0 && (read & kAtomic) == 0 && (write & kSameValue) == 0)
      return;
    if (unread == 0)
      std::tie(first, first_offset) = std::pair((read & kAtomic) != 0 ? read : write, cell.offset);
    unread += cell.bytes;
  });
  // Scratch space is seldom read to its last element.
  const bool is_scratch =
      !mapping->clause.copies_to && !mapping->was_fetched && 2 * unread < written;
  if (unread == 0 || is_scratch)
    return;

  const Subject subject(shadow, mapping, first_offset);
  const Clause& entry = mapping->clause;
  const bool ends_apart = exit.place.line != entry.place.line;
  Finding finding{
      .kind = FindingKind::kLost,
      .severity = Severity::kWarning,
      .location = exit.place,
      .headline = fmt::format("what a kernel wrote to {} is unmapped, and was never copied back "
                              "or read",
                              subject.element),
      .advice = fmt::format("use {} if the host needs it",
                            entry.spelled(entry.copies_to && !ends_apart ? "tofrom" : "from"))};
  if (const std::optional<Author> author = history.author_of(first)) {
    const Whereabouts& writer = author->locate(first);
    finding.context = author->launch->sites->title();
    finding.location = writer.place.is_known() ? writer.place : exit.place;
    writer.explain_in(finding,
                      author->launch->name_thread(author->team, thread_of(first)) + " writes it");
  }
  if (unread != mapping->bytes)
    finding.notes.push_back({fmt::format("{} of the mapping's {} are lost", format_size(unread),
                                         format_size(mapping->bytes))});
  subject.explain_in(finding);
  if (ends_apart) {
    finding.other_location = exit.place;
    finding.notes.push_back({exit.describe("unmaps"), exit.place});
  }
  findings::report(std::move(finding));
}

void report_leak(const MappedData& mapping) {
  Finding finding{
      .kind = FindingKind::kLeak, .severity = Severity::kWarning, .location = mapping.clause.place};
  mapping.explain_in(finding);
  if (mapping.origin == MappedData::Origin::kAllocation) {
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
  findings::report(std::move(finding));
}

}  // namespace tenure::sim::checks
