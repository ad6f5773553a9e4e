#include "check/watch/watched.h"

#include "check/report/findings.h"
#include "check/words/race.h"

namespace tenure::check {
namespace {

std::string_view describe(Limit limit) {
  switch (limit) {
    case Limit::kCrowd:
      return "many threads accessed one variable, of which two are remembered, and a later access "
             "followed those two by locks or atomics";
    case Limit::kUnorderedLaunches:
      return "more than 32 kernels with no order among them used the same memory";
    case Limit::kUnorderedCopies:
      return "more than 256 copies of one array had no order with later work";
    case Limit::kOldLaunch:
      return "work had no order with a kernel that ran tens of thousands of launches earlier";
    case Limit::kRelay:
      return "kernels that run side by side synchronised by atomics, and a third was involved";
  }
  return {};
}

}  // namespace

void report_limit(Limit limit) {
  if (findings::is_wanted(FindingKind::kRace))
    findings::note_limit(describe(limit));
}

void report_copy_verdict(const CopyVerdict& verdict, const Watched& memory,
                         const Mappings& mappings) {
  for (const CopyConflict& conflict : verdict.conflicts) {
    const Address address = memory.base + conflict.offset;
    MappingPtr mapping = mappings.around(address).mapping;
    // A kernel meets a release only when it ends, and the mapping is gone by then.
    if (const auto ended = mapping ? std::nullopt : mappings.ended_at(address))
      mapping = ended->mapping;
    report_copy_race(conflict, {memory, mapping, conflict.offset});
  }
  for (const Limit limit : verdict.limits)
    report_limit(limit);
}

}  // namespace tenure::check
