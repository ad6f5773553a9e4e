#pragma once

#include "sim/lanes/atomic_operation.h"
#include "sim/lanes/lane_group.h"

namespace tenure::sim {

/// One lane's part in an atomic instruction. See combine().
template <class T>
struct AtomicOperands {
  std::byte* at;
  T data;
  T second;
};

template <class T, size_t kLanes>
struct AtomicResult {
  LaneArray<T, kLanes> old_values{};
  bool changed_any = false;
};

/// Does `operation` for one lane after another, with `operands_of(lane)`. `describe()` gives the
/// access for `observer`, which may be null.
template <class T, size_t kLanes, class Describe, class OperandsOf>
AtomicResult<T, kLanes> update_atomically(const LaneGroup<kLanes>& group, Atomic operation,
                                          bool returns_old_value, TeamObserver* observer,
                                          Describe describe, OperandsOf operands_of) {
  AtomicResult<T, kLanes> result;
  if (group.place() == Place::kNowhere)
    return result;
  if (group.is_observed_by(observer))
    observer->begin_atomic(describe(), Access::kUpdate);
  UpdateOutcome outcome{operation == Atomic::kSwap          ? UpdateKind::kExchange
                        : operation == Atomic::kCompareSwap ? UpdateKind::kCompareAndSwap
                                                            : UpdateKind::kArithmetic,
                        returns_old_value};
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const AtomicOperands<T> operands = operands_of(lane);
    T value = 0;
    const T old = result.old_values[lane] = atomic_update<T>(operands.at, [&](T found) {
      return value = combine(operation, found, operands.data, operands.second);
    });
    result.changed_any |= value != old;
    outcome.writing_lanes |= uint64_t{operation != Atomic::kCompareSwap || old == operands.second}
                             << lane;
  });
  if (group.is_observed_by(observer))
    observer->update(describe(), outcome);
  return result;
}

}  // namespace tenure::sim
