#pragma once

// Operations on whole registers, for code that is not itself compiled for each kind of host.

#include "sim/ptx/instruction.h"

namespace tenure::sim::ptx {

/// Those of `lanes` in which the row has `value`.
LaneMask lanes_equal_to(const Row& row, uint64_t value, LaneMask lanes);
/// Those whose low 32 bits are kUnsetWord, or for doubles the high ones.
LaneMask lanes_unset(const Row& row, bool holds_doubles, LaneMask lanes);
void fill_lanes(Row& row, uint64_t value, LaneMask lanes = kAllLanes);

/// Copies bytes within each lane's column of `rows`, in which a row holds eight.
void copy_in_columns(Row* rows, uint64_t from, uint64_t to, uint64_t bytes, LaneMask lanes);

/// Calls `visit(group, first_lane)` for each group of `lanes` that agree in all the rows.
template <class Visit, class... Rows>
void for_each_group(LaneMask lanes, Visit visit, const Rows&... rows) {
  while (lanes != 0) {
    const unsigned first = std::countr_zero(lanes);
    LaneMask group = lanes;
    ((group = lanes_equal_to(rows, rows[first], group)), ...);
    lanes &= ~group;
    visit(group, first);
  }
}

}  // namespace tenure::sim::ptx
