#include "sim/ptx/rows.h"

#include <algorithm>

#include "sim/lanes/lane_loops.h"

namespace tenure::sim::ptx {
namespace {

template <class T, int kFirstBit = 0>
struct FindEqual {
  template <class Host>
  static LaneMask run(const Row* row, T value, LaneMask lanes) {
    return Host::template test<T, kWarpSize>(
        lanes, [&](size_t lane) { return static_cast<T>((*row)[lane] >> kFirstBit) == value; });
  }
};

struct Fill {
  template <class Host>
  static void run(Row* row, uint64_t value, LaneMask lanes) {
    Host::assign(*row, lanes, [&](size_t) { return value; });
  }
};

struct CopyInColumns {
  template <class Host>
  static void run(Row* rows, uint64_t from, uint64_t to, uint64_t bytes, LaneMask lanes) {
    for (uint64_t step = 0; bytes != 0; from += step, to += step, bytes -= step) {
      step = std::min(bytes, 8 - std::max(from % 8, to % 8));
      const uint64_t mask = UINT64_MAX >> (64 - 8 * step) << to % 8 * 8;
      const Row& source = rows[from / 8];
      Row& target = rows[to / 8];
      Host::assign(target, lanes, [&](size_t lane) {
        return (target[lane] & ~mask) | (source[lane] >> from % 8 * 8 << to % 8 * 8 & mask);
      });
    }
  }
};

}  // namespace

LaneMask lanes_equal_to(const Row& row, uint64_t value, LaneMask lanes) {
  return kForms<FindEqual<uint64_t>>.best()(&row, value, lanes);
}

LaneMask lanes_unset(const Row& row, bool holds_doubles, LaneMask lanes) {
  return holds_doubles ? kForms<FindEqual<uint32_t, 32>>.best()(&row, kUnsetWord, lanes)
                       : kForms<FindEqual<uint32_t>>.best()(&row, kUnsetWord, lanes);
}

void fill_lanes(Row& row, uint64_t value, LaneMask lanes) {
  kForms<Fill>.best()(&row, value, lanes);
}

void copy_in_columns(Row* rows, uint64_t from, uint64_t to, uint64_t bytes, LaneMask lanes) {
  kForms<CopyInColumns>.best()(rows, from, to, bytes, lanes);
}

}  // namespace tenure::sim::ptx
