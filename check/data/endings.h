#pragma once

// How a mapping's life ends: `lost` results, or a `leak`.

#include "check/data/contents.h"
#include "check/words/sites.h"

namespace tenure::check {

enum class Loss { kUnmapped, kOverwritten };
using WriterFinder = std::function<std::optional<Actor>(uint64_t offset)>;

/// `exit` is the clause that is about to take all of the mapping's values away.
void check_for_lost_results(const MappingPtr& mapping, const Clause& exit, Loss loss,
                            const Contents& contents, const WriterFinder& find_writer);

/// For a mapping that is still there at exit.
void report_leak(const MappedData& mapping);

}  // namespace tenure::check
