#pragma once

// A plain build is anyone's binary. Its compiler has left out some of what the source said, and has
// added accesses of its own. A conflict that could be either's doing is excused by a named rule: it
// is counted and can be listed, but it is no error. A checking build has no excuses.
//
// The rules see only the binary and what it did. Source text and names play no part.

#include <span>

#include "check/words/race.h"

namespace tenure::check {

/// What the rules need to know of a kernel's code.
struct PlainCode {
  HiddenFacts hides;
  /// The optimiser has made all of a team's threads run what the source gave to one.
  bool is_made_parallel = false;
  /// It is an OpenMP kernel whose threads all run all of it, and so meet at the same barriers.
  bool runs_in_step = false;
};

struct Excuse {
  std::string_view rule;
  std::string_view reason;
};

/// Gives each of one launch's races its excuse, if it has one.
void apply_excuses(const PlainCode& code, std::span<Race> races);

/// For what is known of one access alone, such as a load of unset bytes.
std::optional<Excuse> excuse_access(const Whereabouts& where, const Subject& subject);

}  // namespace tenure::check
