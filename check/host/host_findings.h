#pragma once

// The words for the host's mistakes. Those about an access are placed at the calling thread's line.

#include "check/host/results.h"

namespace tenure::check {

void report_stale_read(const Results& results, HostAddress address);
void report_unset_read(const UnsetCopy& copy, HostAddress address);
/// `block` is the variable or allocation that holds the range, if that is known.
void report_race(const DeferredUse& rival, Range range, bool writes,
                 const std::optional<Block>& block);

void report_overrun(const Section& section, const Block& block);
void report_copy_of_freed(const MappedData& mapping, const Clause& clause);

Finding::Note describe_deferred_copy(const Clause& clause);

}  // namespace tenure::check
