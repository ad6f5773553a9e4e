#pragma once

#include "check/data/contents.h"
#include "check/order/races.h"
#include "check/words/mappings.h"

namespace tenure::check {

/// All that the checks know of one allocation, or of a team's shared memory.
struct Watched : Contents {
  Watched(Address base, uint64_t bytes, std::byte* data, Start start)
      : Contents(base, bytes, data, start), shadow(bytes) {}

  Shadow shadow;
};

/// The summary names each limit that was reached.
void report_limit(Limit limit);

void report_copy_verdict(const CopyVerdict& verdict, const Watched& memory,
                         const Mappings& mappings);

}  // namespace tenure::check
