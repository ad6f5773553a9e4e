#pragma once

// Some mistakes leave no conflict in a plain build's memory, and cannot be told from correct code.
// What could be one of them is excused, so that it is counted.

#include <map>
#include <optional>
#include <set>

#include "check/excuses/excuses.h"

namespace tenure::check {

/// One worker's, for one launch.
class Doubts {
 public:
  Doubts(const NamedLaunch& launch, const PlainCode& code) : launch_(launch), code_(code) {}

  /// The team's threads have met at a barrier.
  void barrier(const Team& team);
  /// `subject` is called at most once for each site.
  template <class GetSubject>
  void atomic_update(const Site& site, const GetSubject& subject) {
    if (code_.hides.team_atomics && launch_.teams > 1 && !updates_.contains(site.id))
      updates_.emplace(site.id, subject());
  }
  /// A swap of global memory that no map reaches, as `critical` makes.
  void swap(const Site& site);

  std::vector<Finding> take_findings() const;

 private:
  std::optional<Finding> describe(std::span<const Team::Position> positions) const;

  const NamedLaunch& launch_;
  const PlainCode& code_;
  /// By the calls that led to the barriers at which threads waited apart.
  std::map<std::set<CodeAddress>, std::vector<Team::Position>> partings_;
  std::map<SiteId, Subject> updates_;
  const Site* lock_ = nullptr;
};

}  // namespace tenure::check
