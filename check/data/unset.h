#pragma once

// `uninitialized`: device memory that nothing wrote is computed with, or copied over the host's.
//
// To load such bytes is no mistake, since a copy of a structure takes its padding along. They hold
// kUnsetWord, so the engine can tell when a warp that has loaded them computes with them, and a
// store of that value leaves its destination unset.

#include <map>
#include <optional>
#include <vector>

#include "check/data/target.h"

namespace tenure::check {

/// A use of unset bytes, by one worker at one site.
struct UnsetUse {
  Finding finding;
  Subject subject;
  const Whereabouts* reader = nullptr;
  uint64_t team = 0;
  /// Where the first of them lie, if that is in global memory.
  Contents* contents = nullptr;
  uint64_t offset = 0;

  /// `writer` is the latest to have stored those bytes, and of an earlier launch.
  void blame_copy_by(const Actor& writer);
};

/// One finding for each variable.
void report_unset_uses(std::vector<UnsetUse> uses);

inline bool is_all_set(const Touch& touch) {
  const Contents& contents = *touch.target.contents;
  bool is_set = true;
  if (contents.may_be_unset.load(std::memory_order_relaxed))
    touch.for_each_range(
        [&](uint64_t begin, uint64_t end) { is_set &= contents.set_bytes.has_all(begin, end); });
  return is_set;
}

/// One worker's.
class UnsetCheck {
 public:
  explicit UnsetCheck(const NamedLaunch& launch) : launch_(launch) {}

  void begin_team(uint64_t index) { team_index_ = index; }
  void end_team();

  /// For a load that is not all set. True if the warp is to be traced.
  bool load(const Touch& touch, const Team& team, bool is_programs);
  /// The lanes have got the unset value of a variable on their stacks.
  void begin_local_variable(const WarpStep& step, const Site& site);
  void store(const Touch& touch);
  void store_privately(const WarpAccess& access);
  void update_atomically(const Touch& touch, const Team& team, UpdateKind kind);
  void compute(const WarpStep& step, const Team& team, LaneSet in_runtime);

  std::vector<UnsetUse> take_uses() const;

 private:
  /// The first load of unset bytes at a site, and how often such bytes were then used.
  struct Source {
    const Site& site;
    Subject subject;
    MemorySpace space;
    uint64_t uses = 0;
    // Of the first use.
    uint64_t team = 0;
    uint32_t thread = 0;
    const Site* user = nullptr;
    Contents* contents = nullptr;
    uint64_t offset = 0;
  };
  /// What a thread has loaded.
  struct Load {
    Source* source = nullptr;
    const Target* target = nullptr;
    uint64_t offset = 0;
    /// A byte or two say too little to be followed, so they count as used unless they are stored.
    int narrow_loads = 0;
    /// The program made it, and not the device runtime.
    bool is_programs = true;
  };

  Load note_load(const Touch& touch, unsigned lane, const Team& team);
  void note_use(Load& load, uint32_t thread, const Site* user);
  /// Null unless the lane may hold unset bytes.
  Load* load_of(uint32_t warp, unsigned lane);

  const NamedLaunch& launch_;
  uint64_t team_index_ = 0;
  std::vector<Load> loads_;  ///< By thread. Empty until one of the team loads unset bytes.
  std::map<std::pair<const Site*, const Target*>, Source> sources_;
};

void check_copy_to_host(const Contents& contents, uint64_t offset, uint64_t bytes,
                        const MappingPtr& mapping, const Clause* update);

}  // namespace tenure::check
