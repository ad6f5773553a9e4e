#pragma once

#include <map>
#include <vector>

#include "check/data/target.h"
#include "check/excuses/hidden_order.h"
#include "check/words/race.h"

namespace tenure::check {

/// Makes races of the conflicts that one worker meets, and stores the values of its stores.
class RaceCollector final : public RaceListener {
 public:
  /// `hidden` is null for a checking build.
  RaceCollector(TeamOrder& order, HiddenOrder* hidden, HiddenFacts hides)
      : order_(order), hidden_(hidden), hides_(hides) {}

  /// What the conflicts are about until end().
  void begin(const Touch& touch, const Team& team) {
    touch_ = &touch;
    team_ = &team;
  }
  void end();

  void conflict(const Conflict& conflict) override;
  void limit_reached(Limit limit) override;
  void store(LaneSet lanes) override;

  std::vector<Race> take_races();

 private:
  struct Key {
    const Site* later;
    const Sites* earlier_kernel;
    SiteId earlier;
    Use earlier_use;
    const Target* target;
    Address shared_variable;
    Distance distance;
    bool stores_what_is_there;
    bool may_be_ordered;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    Race race;
    /// The access and the lane that were counted last. A lane may meet several stamps.
    std::pair<uint64_t, unsigned> counted{};
  };

  bool stores_what_is_there(const Conflict& conflict) const;

  TeamOrder& order_;
  HiddenOrder* const hidden_;
  const HiddenFacts hides_;
  const Touch* touch_ = nullptr;
  const Team* team_ = nullptr;
  uint64_t accesses_ = 1;
  bool has_read_hidden_flag_ = false;
  std::map<Key, Entry> races_;
  std::vector<Limit> limits_;
};

/// Whether two workers have found the same.
bool is_same_race(const Race& a, const Race& b);

/// Until this is called, Race::is_same_value says only that the later access stored what was there.
void settle_same_values(std::vector<Race>& races);

}  // namespace tenure::check
