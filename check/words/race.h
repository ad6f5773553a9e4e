#pragma once

#include <span>

#include "check/order/races.h"
#include "check/words/sites.h"
#include "check/words/subject.h"

namespace tenure::check {

/// How far apart two accesses were made.
enum class Distance : uint8_t { kSameTeam, kOtherTeam, kOtherKernel };

/// The first conflict between two sites over one variable, and how many there were.
struct Race {
  Subject subject;
  Actor later;
  Actor earlier;
  Distance distance = Distance::kSameTeam;
  bool is_in_shared_memory = false;
  /// Several threads store one value, which is all that there is to see.
  bool is_same_value = false;
  /// Atomic accesses came between the two, which may have had an order that the code does not show.
  bool may_be_ordered = false;
  uint64_t count = 0;

  /// The rule that excuses it, and that rule's reason. Empty if none does.
  std::string_view excuse;
  std::string_view reason;

  bool has_two_writers() const { return is_write(later.use) && is_write(earlier.use); }
  /// The later one, if both write.
  const Actor& writer() const { return is_write(later.use) ? later : earlier; }
  const Actor& other() const { return is_write(later.use) ? earlier : later; }
};

/// The races of one variable between two lines, which are one finding.
struct RaceGroup {
  explicit RaceGroup(const Race& race) : example(&race) { add(race); }
  void add(const Race& race);

  /// Threads read a value, change it and store it back.
  bool is_update() const { return has_two_writers && reads_before_writing; }

  const Race* example;
  uint64_t count = 0;
  bool has_two_writers = false;
  bool reads_before_writing = false;
  bool reads_after_writing = false;
  bool is_within_team = false;
  bool crosses_teams = false;
};

/// One finding for each variable and pair of lines.
void report_races(std::span<const Race> races);

/// A copy that the runtime has announced has a clause.
struct NamedCopy : Copy {
  std::optional<Clause> clause;
};

void report_copy_race(const CopyConflict& conflict, const Subject& subject);

}  // namespace tenure::check
