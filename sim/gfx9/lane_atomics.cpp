// The atomic operations of lane_memory.h.

#include "sim/gfx9/lanewise.h"
#include "sim/gfx9/wave_access.h"
#include "sim/lanes/atomic_access.h"

namespace tenure::sim::gfx9 {
namespace {

/// False if the wave has faulted.
bool check_atomic(Wave& wave, const LocatedLanes& at, unsigned bytes) {
  for (const int lane : ActiveLanes(at.lanes())) {
    if (at.address(lane) % bytes != 0)
      wave.stop({Fault::Kind::kAperture, misaligned_access(at.address(lane), bytes, Access::kWrite),
                 lane});
    // LLVM guards only these with a test of the address, and counts on the narrower ones.
    else if (at.place() == Place::kPrivate && bytes == 8)
      wave.stop(
          {Fault::Kind::kAperture,
           {FindingKind::kOutOfBounds, "an atomic operation of 64 bits on the thread's own stack",
            "AMD GPUs have no such instructions for private memory",
            "make the variable shared, or drop the atomic construct"},
           lane});
    if (wave.state == Wave::State::kFaulted)
      return false;
  }
  return true;
}

std::byte* target_of(const Wave& wave, const LocatedLanes& at, unsigned lane) {
  return at.place() == Place::kPrivate
             ? reinterpret_cast<std::byte*>(&wave.scratch.rows[at.offset(lane) / 4][lane])
             : at.at(lane);
}

template <class T>
void update_as(Wave& wave, const LaneAddresses& addresses, Atomic operation,
               AtomicRegisters registers) {
  const Column<Portable, T> data(&wave.vectors[registers.data], 0, 0);
  const Column<Portable, T> second(&wave.vectors[registers.second_data], 0, 0);
  Lanes* const results = &wave.vectors[registers.old_value];
  const bool returns_old_value = registers.old_value != kFirstSpareRegister;
  LocatedLanes::for_each_place<Portable>(
      wave, addresses, sizeof(T), Access::kUpdate, [&](LocatedLanes& at) {
        if (at.place() != Place::kNowhere && !check_atomic(wave, at, sizeof(T)))
          return;
        auto result = update_atomically<T>(
            at, operation, returns_old_value, wave.memory->observer,
            [&] { return at.describe(wave, true); },
            [&](unsigned lane) {
              return AtomicOperands<T>{target_of(wave, at, lane), data[lane], second[lane]};
            });
        put_lanes<Portable>(results, at.lanes(),
                            [&](unsigned lane) { return result.old_values[lane]; });
        wave.memory->saw_activity |= result.changed_any;
        // This is how LLVM's device runtime allocates. It counts on the other waves having read a
        // pointer before the result is stored there, as they have on hardware.
        if (operation == Atomic::kAdd && returns_old_value && at.place() == Place::kGlobal &&
            std::has_single_bit(addresses.lanes))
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
