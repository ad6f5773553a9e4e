#pragma once

// A race is two accesses to the same bytes, one of which writes, that nothing orders.

#include <functional>

#include "check/order/team_order.h"

namespace tenure::check {

/// The lanes of one instruction that go to one shadow.
struct LaneAccess {
  uint32_t warp = 0;
  LaneSet lanes = 0;
  LaneAddresses places;
  /// The address of the shadow's first byte.
  Address base = 0;
  uint32_t bytes = 0;  ///< Of each lane.
  SiteId site = 0;
  /// The shadow holds no stamps but this team's.
  bool is_in_shared_memory = false;

  uint64_t offset(unsigned lane) const { return places.address(lane) - base; }
};

/// One lane's access, and an earlier one that it does not follow.
struct Conflict {
  unsigned lane;
  Use use;
  /// The bytes that both touch.
  uint64_t offset;
  uint32_t bytes;
  Stamp earlier;
  Use earlier_use;
  const Author& earlier_author;
};

/// It is called with the lock of the page held, so that no other worker comes between.
class RaceListener {
 public:
  virtual void conflict(const Conflict& conflict) = 0;
  virtual void limit_reached(Limit limit) = 0;
  /// These lanes of a store have been stamped. Whoever finds the stamps can find their values too,
  /// if they are stored now.
  virtual void store(LaneSet /*lanes*/) {}

 protected:
  ~RaceListener() = default;
};

void check_plain(TeamOrder& team, Shadow& shadow, const LaneAccess& access, Use use,
                 RaceListener& listener);

/// What the lanes of an atomic instruction do. They do it in their order.
struct Atomicity {
  Ordering ordering;
  bool reads = false;
  /// A compare-and-swap that fails is only a read.
  LaneSet writing_lanes = 0;
};

/// The caller keeps other atomic accesses to these bytes from coming between this call and the
/// access itself.
void check_atomic(TeamOrder& team, Shadow& shadow, const LaneAccess& access, Atomicity atomicity,
                  RaceListener& listener);

/// The first cell at which a copy meets other work that nothing orders it with.
struct CopyConflict {
  CopyPtr copy;
  uint64_t offset = 0;
  uint64_t count = 0;
  /// The other is a kernel's access, or else a copy.
  Stamp stamp = 0;
  Use use = Use::kRead;
  Author author;
  CopyPtr other_copy;
};

struct CopyVerdict {
  std::vector<CopyConflict> conflicts;
  std::vector<Limit> limits;
};

/// Compares a copy with the copies and the launches that have ended, and remembers it.
CopyVerdict check_copy(const History& history, Shadow& shadow, const CopyPtr& copy);
/// Compares a launch that has just ended with the copies that it does not follow.
CopyVerdict check_against_copies(const History& history, Shadow& shadow, const Launch& launch);

/// Calls `visit(offset, bytes, use, site)` for each cell that a launch has just ended using.
using CellVisitor = std::function<void(uint64_t offset, uint32_t bytes, Use, SiteId)>;
void for_each_cell_of(const Launch& launch, Shadow& shadow, uint64_t bytes,
                      const CellVisitor& visit);

}  // namespace tenure::check
