#include "check/host/host_findings.h"

#include <fmt/core.h>

#include "check/report/findings.h"
#include "common/base/source_text.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

void report_here(Finding finding, std::string note) {
  locate(current_call_stack()).lead(finding, std::move(note));
  findings::report(std::move(finding));
}

}  // namespace

void report_stale_read(const Results& results, HostAddress address) {
  Finding finding = results.explain(address);
  finding.headline =
      fmt::format("the host reads {}, but {}", results.name_at(address),
                  results.is_lost() ? "what a kernel wrote there was never copied back"
                                    : "only the device has what a kernel wrote there");
  report_here(std::move(finding), "the host reads the old value");
}

void report_unset_read(const UnsetCopy& copy, HostAddress address) {
  Finding finding = copy.finding;
  finding.headline = fmt::format(
      "the host reads {}, which was copied from the device, where nothing wrote it",
      copy.mapping->name_at(copy.mapping->device + (address - copy.origin), copy.element_bytes));
  report_here(std::move(finding), "the host reads it");
}

void report_race(const DeferredUse& rival, Range range, bool writes,
                 const std::optional<Block>& block) {
  Finding finding{.kind = FindingKind::kRace,
                  .other_location = rival.note.place,
                  .notes = {rival.note},
                  .advice = "wait for the construct first, with `#pragma omp taskwait`"};
  if (rival.mapping) {
    rival.mapping->explain_in(finding);
  } else if (block) {
    finding.variable = block->name;
    Story("", block->stack).explain_in(finding);
  }
  const char* const verb = writes ? "changes" : "reads";
  finding.headline =
      fmt::format("the host {} {} while a `nowait` construct may still be {} it", verb,
                  finding.variable.empty() ? fmt::format("{:#x}", range.begin) : finding.variable,
                  rival.mapping ? "copying" : (rival.writes ? "writing" : "reading"));
  report_here(std::move(finding), fmt::format("the host {} it, and has not waited", verb));
}

void report_overrun(const Section& section, const Block& block) {
  const Range range = section.range;
  const bool is_before = range.begin < block.range.begin;
  Finding finding{
      .kind = FindingKind::kOutOfBounds,
      .variable = section.text.empty() ? std::string(block.name) : variable_of(section.text),
      .location = section.place,
      .mapped_at = section.place,
      .headline = fmt::format(
          "{} {} {} {} the {} that the host has {}",
          section.text.empty() ? "a section" : section.text, is_before ? "begins" : "ends",
          format_size(is_before ? block.range.begin - range.begin : range.end - block.range.end),
          is_before ? "before" : "past", format_size(block.range.size()),
          block.kind == Block::Kind::kHeap ? "allocated" : "declared"),
      .notes = {{"this construct names it; the run goes on with the part that is there",
                 section.place}},
      .advice =
          "compare the section with the array: in C it is [first:length:stride], and its length "
          "counts elements"};
  Story("", block.stack).explain_in(finding);
  findings::report(std::move(finding));
}

void report_copy_of_freed(const MappedData& mapping, const Clause& clause) {
  Finding finding{.kind = FindingKind::kUseAfterFree,
                  .location = clause.place,
                  .notes = {{fmt::format("`{}` copies it", clause.directive()), clause.place}},
                  .advice = "keep the host's data until the mapping has ended"};
  if (const auto ending = mapping.provenance ? mapping.provenance->ending() : std::nullopt) {
    finding.other_location = ending->place;
    finding.notes.push_back({ending->text + " while it is mapped", ending->place});
  }
  mapping.explain_in(finding);
  finding.headline = fmt::format("{} is copied {} the host's memory, which is gone",
                                 finding.variable.empty() ? "data" : finding.variable,
                                 clause.copies_from ? "to" : "from");
  findings::report(std::move(finding));
}

Finding::Note describe_deferred_copy(const Clause& clause) {
  return {fmt::format("`{}` copies it {} the device, with `nowait`", clause.directive(),
                      clause.copies_from ? "from" : "to"),
          clause.place};
}

}  // namespace tenure::check
