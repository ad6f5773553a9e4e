#pragma once

// `race`: two accesses to the same bytes, one of which writes, that nothing orders.

#include <array>
#include <map>
#include <vector>

#include "sim/checks/ordering.h"
#include "sim/checks/target.h"

namespace tenure::sim::checks {

/// The first instance of a race between two sites, and how many there were.
struct Race {
  struct Side {
    Author author;
    Stamp stamp = 0;
    /// If not, the stamp is of an access like it by another thread.
    bool is_thread_known = true;
  };

  Subject subject;
  Side later;
  Side earlier;
  Disorder disorder = Disorder::kNone;
  bool is_in_shared_memory = false;
  bool is_same_value = false;
  /// All the lanes of the later access went to one address.
  bool is_contended = false;
  /// And they stored different values there.
  bool is_scramble = false;
  uint64_t count = 0;
};

/// One worker's.
class RaceCheck {
 public:
  explicit RaceCheck(TeamOrder& order) : order_(order) {}

  /// The result is those lanes of a plain read whose bytes many teams have read.
  uint64_t check(const Touch& touch, const Team& team);
  std::vector<Race> take_races();

 private:
  /// Where a warp read, for naming a thread that a stamp has only a flag for.
  struct RecentRead {
    const Shadow* shadow = nullptr;
    Stamp first = 0;  ///< Of lane zero.
    uint64_t lanes = 0;
    uint64_t origin = 0;
    uint64_t stride = 0;
  };
  struct Key {
    const Site* later;
    const Site* earlier;
    const void* variable;
    Disorder disorder;
    bool is_same_value;
    auto operator<=>(const Key&) const = default;
  };
  /// One lane's access to one cell.
  struct Visit {
    const Touch& touch;
    const Team& team;
    const Cell& cell;
    unsigned lane;
    Stamp mine;

    MemorySpace space() const { return touch.access.space; }
  };

  void check_write(const Visit& visit);
  /// The result is a flag for the new stamp.
  Stamp check_locked_write(const Visit& visit, Stamp write);
  void check_other(const Visit& visit);
  /// True if it found a race.
  bool check_against_reads(const Visit& visit, Stamp read, bool is_same_value);
  bool stores_same_value(const Visit& visit, Stamp write, Disorder disorder) const;
  Stamp find_other_reader(const Visit& visit) const;
  /// False if the two accesses are allowed to meet.
  bool record(const Visit& visit, Stamp earlier, Disorder disorder, bool is_same_value,
              bool is_thread_known = true);

  TeamOrder& order_;
  std::array<RecentRead, 128> recent_reads_;
  size_t read_count_ = 0;
  std::map<Key, Race> races_;
};

/// One finding for each variable and pair of lines.
void report_races(std::vector<Race> races);

/// Races between a copy and the launches that `is_unordered` picks, from `since` on.
void check_copy_for_races(Shadow& shadow, const RecentCopy& copy, const Mappings& mappings,
                          const WorkHistory& history, Time since,
                          const std::function<bool(const Launch&)>& is_unordered);

}  // namespace tenure::sim::checks
