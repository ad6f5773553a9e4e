// The atomic operations of lane_memory.h.

#include <algorithm>
#include <cmath>

#include "sim/core/floats.h"
#include "sim/gfx9/lanewise.h"
#include "sim/gfx9/wave_access.h"

namespace tenure::sim::gfx9 {
namespace {

using Place = LocatedLanes::Place;

template <float (*kWiden)(u16), u16 (*kNarrow)(double, Rounding)>
u32 add_pairs(u32 a, u32 b) {
  const auto add = [](u16 x, u16 y) -> u32 {
    return kNarrow(f64{kWiden(x)} + kWiden(y), Rounding::kNearestEven);
  };
  return add(a >> 16, b >> 16) << 16 | add(a, b);
}

template <class T>
T combine(Atomic operation, T old, T data, T second) {
  using Signed = std::make_signed_t<T>;
  using Float = std::conditional_t<sizeof(T) == 4, f32, f64>;
  const auto old_float = std::bit_cast<Float>(old);
  const auto data_float = std::bit_cast<Float>(data);
  switch (operation) {
    case Atomic::kSwap: return data;
    case Atomic::kCompareSwap: return old == second ? data : old;
    case Atomic::kAdd: return old + data;
    case Atomic::kSubtract: return old - data;
    case Atomic::kReverseSubtract: return data - old;
    case Atomic::kSignedMin: return std::min<Signed>(old, data);
    case Atomic::kUnsignedMin: return std::min(old, data);
    case Atomic::kSignedMax: return std::max<Signed>(old, data);
    case Atomic::kUnsignedMax: return std::max(old, data);
    case Atomic::kAnd: return old & data;
    case Atomic::kOr: return old | data;
    case Atomic::kXor: return old ^ data;
    case Atomic::kMaskedOr: return (old & ~data) | second;
    case Atomic::kIncrement: return old >= data ? 0 : old + 1;
    case Atomic::kDecrement: return old == 0 || old > data ? data : old - 1;
    case Atomic::kFloatAdd: return std::bit_cast<T>(old_float + data_float);
    case Atomic::kFloatMin: return std::bit_cast<T>(std::fmin(old_float, data_float));
    case Atomic::kFloatMax: return std::bit_cast<T>(std::fmax(old_float, data_float));
    case Atomic::kHalvesAdd: return add_pairs<half_to_float, to_half>(old, data);
    case Atomic::kBfloatsAdd: return add_pairs<bfloat_to_float, to_bfloat>(old, data);
  }
  return old;
}

AtomicKind kind_of(Atomic operation) {
  return operation == Atomic::kSwap          ? AtomicKind::kExchange
         : operation == Atomic::kCompareSwap ? AtomicKind::kCompareAndSwap
                                             : AtomicKind::kArithmetic;
}

/// False if the wave has faulted.
bool check_atomic(Wave& wave, const LocatedLanes& at, unsigned bytes) {
  for (const int lane : ActiveLanes(at.lanes())) {
    if (at.address(lane) % bytes != 0)
      wave.stop({Fault::Kind::kAperture, misaligned_access(at.address(lane), bytes, Access::kWrite),
                 lane});
    else if (at.place() == Place::kPrivate)
      wave.stop({Fault::Kind::kAperture,
                 {FindingKind::kOutOfBounds, "an atomic operation on the thread's own stack",
                  "AMD GPUs have no atomic instructions for private memory",
                  "make the variable shared, or drop the atomic construct"},
                 lane});
    if (wave.state == Wave::State::kFaulted)
      return false;
  }
  return true;
}

template <class T>
void update_as(Wave& wave, const LaneAddresses& addresses, Atomic operation,
               AtomicRegisters registers) {
  const Column<Portable, T> data(&wave.vectors[registers.data], 0, 0);
  const Column<Portable, T> second(&wave.vectors[registers.second_data], 0, 0);
  Lanes* const results = &wave.vectors[registers.old_value];
  LocatedLanes::for_each_place<Portable>(
      wave, addresses, sizeof(T), Access::kUpdate, [&](LocatedLanes& at) {
        if (at.place() == Place::kNowhere)
          return put_lanes<Portable>(results, at.lanes(), [](unsigned) { return T{0}; });
        if (!check_atomic(wave, at, sizeof(T)))
          return;
        if (at.is_observed(wave))
          wave.memory->observer->begin_atomic(at.describe(wave, true));
        AtomicOutcome outcome{kind_of(operation), registers.old_value != kFirstSpareRegister};
        put_lanes<Portable>(results, at.lanes(), [&](unsigned lane) {
          T value = 0;
          const T old = atomic_update<T>(at.at(lane), [&](T found) {
            return value = combine(operation, found, data[lane], second[lane]);
          });
          wave.memory->saw_activity |= value != old;
          outcome.turned_zero_to_one |= u64{old == 0 && value == 1} << lane;
          return old;
        });
        if (at.is_observed(wave))
          if (auto endless = wave.memory->observer->end_atomic(at.describe(wave, true), outcome))
            return wave.stop({Fault::Kind::kStuck, std::move(*endless), wave.first_lane()});
        // This is how LLVM's device runtime allocates. It counts on the other waves having read a
        // pointer before the result is stored there, as they have on hardware.
        if (operation == Atomic::kAdd && outcome.returns_old_value &&
            at.place() == Place::kGlobal && std::has_single_bit(addresses.lanes))
          wave.state = Wave::State::kAsleep;
      });
}

}  // namespace

void update_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer,
                  AtomicRegisters registers) {
  if (transfer.bytes == 4)
    update_as<u32>(wave, addresses, transfer.atomic, registers);
  else
    update_as<u64>(wave, addresses, transfer.atomic, registers);
}

}  // namespace tenure::sim::gfx9
