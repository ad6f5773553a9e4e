#pragma once

#include <unordered_map>

#include "check/costs/counts.h"
#include "check/words/mappings.h"

namespace tenure::check {

/// Where one worker counts one kernel, with no lock. It serves launch after launch, and remembers
/// what each instruction did last, since nearly always it does the same again.
class TallySheet {
 public:
  TallySheet(Vendor vendor, const Mappings& mappings) : vendor_(vendor), mappings_(mappings) {}

  /// Addresses may have changed their names since the last.
  void begin_launch() { ++launch_; }
  void begin_team(const Team& team) {
    team_ = &team;
    ++team_number_;
  }
  void count(const Run& run);
  void count(const WarpAccess& access, Access kind);

  const Counts& counts() const { return counts_; }

 private:
  /// A hash table, with a slot for each recent key in front of it.
  template <class Value>
  class Index {
   public:
    Value& operator[](uint64_t key) {
      auto& [known, value] = recent_[key * 0x9E37'79B9'7F4A'7C15 >> 56];
      if (known != key || value == nullptr) [[unlikely]] {
        known = key;
        value = &all_[key];
      }
      return *value;
    }

   private:
    std::array<std::pair<uint64_t, Value*>, 256> recent_{};
    std::unordered_map<uint64_t, Value> all_;
  };

  struct RunState {
    RunCounts* counts = nullptr;
    /// Who has taken part, in the team that did so last.
    uint64_t team_number = 0;
    std::array<LaneSet, 32> lanes_by_warp;
  };

  struct AccessState {
    /// That of the variable in [begin, end), during one launch.
    Traffic* traffic = nullptr;
    uint64_t launch = 0;
    Address begin = 0;
    Address end = 0;

    /// Bit N is set if `demands[N]` is that of `shape` with a start of N.
    uint32_t known_starts = 0;
    /// Set if `shape` came as an origin and a stride.
    std::optional<uint64_t> stride;
    Request shape;
    std::array<Demand, kSectorBytes> demands;
  };

  /// An engine reports an access in parts if its lanes go to several allocations.
  struct OpenRequest {
    const AccessState* state = nullptr;
    uint32_t warp = 0;
    LaneSet lanes = 0;
    uint32_t bytes = 0;
  };

  void find_variable(AccessState& state, const WarpAccess& access, Access kind);
  const Demand& find_demand(AccessState& state, const WarpAccess& access, Access kind) const;
  void count_further_part(Traffic& traffic, const WarpAccess& access);

  const Vendor vendor_;
  const Mappings& mappings_;
  Counts counts_;
  Index<RunState> runs_;
  Index<AccessState> accesses_;
  OpenRequest open_;
  const Team* team_ = nullptr;
  uint64_t team_number_ = 0;
  uint64_t launch_ = 0;
};

}  // namespace tenure::check
