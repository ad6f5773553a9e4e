#include "sim/gfx9/lane_memory.h"

#include <algorithm>
#include <cmath>

#include "sim/core/floats.h"
#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {
namespace {

/// The first three are those of MemorySpace.
enum class Place : uint8_t {
  kGlobal,
  kShared,
  kPrivate,  ///< The window has no data: see private_byte().
  kNowhere,  ///< The access was wrong.
};

Place place_of(const LaneAddresses& lanes, Address address) {
  if (!lanes.has_apertures)
    return Place::kGlobal;
  return address >> 32 == kSharedAperture    ? Place::kShared
         : address >> 32 == kPrivateAperture ? Place::kPrivate
                                             : Place::kGlobal;
}

Window window_of(const Wave& wave, Place place, Address address, unsigned bytes, Access access) {
  GroupMemory& memory = *wave.memory;
  if (place == Place::kShared)
    return {shared_address(0), memory.lds.size(), memory.lds.data()};
  if (place == Place::kPrivate)
    return {private_address(0), wave.scratch.bytes_per_lane};
  memory.saw_activity = true;
  return memory.global->window(address, bytes, access);
}

std::byte* private_byte(const Wave& wave, unsigned lane, u64 offset) {
  return reinterpret_cast<std::byte*>(&wave.scratch.rows[offset / 4][lane]) + offset % 4;
}

/// For an access whose first lane is wrong. The group becomes those that are wrong alike.
[[gnu::cold, gnu::noinline]] void refuse(Wave& wave, LaneAddresses& group, u64 lanes,
                                         unsigned bytes, Access access) {
  const int first = std::countr_zero(lanes);
  const Address address = group.addresses[first];
  const auto offset = static_cast<u32>(address);
  const Place place = place_of(group, address);
  u64 wrong = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const Address other = group.addresses[lane];
    if (other >> 32 == address >> 32 &&
        !window_of(wave, place, other, bytes, access).holds(other, bytes))
      wrong |= u64{1} << lane;
  });
  group.select_refused(wrong);

  const GroupMemory& memory = *wave.memory;
  if (place == Place::kGlobal)
    wave.refuse_access(wrong, {Fault::Kind::kMemory, memory.global->explain(address, bytes, access),
                               first, address});
  else if (place == Place::kShared)
    wave.refuse_access(wrong,
                       {Fault::Kind::kAperture,
                        shared_memory_overrun(offset, bytes, access, memory.lds.size()), first});
  else if (group.reaches_scratch)
    wave.stop({Fault::Kind::kAperture,
               stack_overrun(offset, bytes, access, wave.scratch.bytes_per_lane), first});
  else
    wave.stop({Fault::Kind::kAperture, {"a flat access to the stack without FLAT_SCRATCH"}, first});
}

/// Makes the group the first of `lanes`, and those that go to the same place.
struct Locate {
  template <class Host>
  static Place run(Wave& wave, LaneAddresses& group, u64 lanes, unsigned bytes, Access access) {
    const Address address = group.addresses[std::countr_zero(lanes)];
    const Place place = place_of(group, address);
    const Window window = window_of(wave, place, address, bytes, access);
    if (!window.holds(address, bytes) || (place == Place::kPrivate && !group.reaches_scratch))
        [[unlikely]] {
      refuse(wave, group, lanes, bytes, access);
      return Place::kNowhere;
    }
    group.select<Host>(lanes, window, bytes, 1);
    return place;
  }
};

/// Calls `visit(place)` with each group of lanes in turn, until the wave faults.
template <class Host, class Visit>
void for_each_place(Wave& wave, LaneAddresses& group, unsigned bytes, Access access, Visit visit) {
  for (u64 lanes = group.wanted; lanes != 0; lanes &= ~group.lanes()) {
    const Place place = kForm<Host, Locate>(wave, group, lanes, bytes, access);
    if (wave.state == Wave::State::kFaulted) [[unlikely]]
      return;
    visit(place);
  }
}

bool is_observed(const Wave& wave, Place place) {
  return wave.memory->observer != nullptr && place <= Place::kShared;
}

WarpAccess describe(const Wave& wave, LaneAddresses& group, Place place, bool is_atomic = false) {
  return group.describe(
      wave.step(group.lanes()), static_cast<MemorySpace>(place),
      is_atomic || wave.next[-1].is_coherent ? Ordering::kRelaxed : Ordering::kPlain,
      place == Place::kShared ? 0 : group.window().base);
}

/// Whether each lane's T lies within its own column of one row of scratch, or fills two.
template <class T>
bool is_in_rows(const LaneAddresses& group) {
  return group.is_uniform() && group.offset() % std::min<size_t>(sizeof(T), 4) == 0;
}

/// Calls `move(piece, lane, offset in the T, bytes)` for the dwords, or else the bytes, of each T.
template <class T, class Move>
void for_each_private_piece(const Wave& wave, const LaneAddresses& group, unsigned at, Move move) {
  for_each_lane(group.lanes(), [&](unsigned lane) {
    const u64 offset = group.offset(lane) + at;
    const auto move_all = [&](auto bytes) {
      for (unsigned from = 0; from < sizeof(T); from += bytes)
        move(private_byte(wave, lane, offset + from), lane, from, bytes);
    };
    constexpr std::integral_constant<unsigned, std::min<size_t>(sizeof(T), 4)> kWidest;
    offset % kWidest == 0 ? move_all(kWidest) : move_all(std::integral_constant<unsigned, 1>());
  });
}

/// `values` is null if each lane stores several units, which are then taken from `rows`.
[[gnu::noinline]] void report_store(const Wave& wave, LaneAddresses& group, Place place,
                                    const void* values, const Lanes* rows, unsigned bytes) {
  u32 words[4 * kLanes];
  for (unsigned lane = 0; values == nullptr && lane < kLanes; ++lane)
    for (unsigned i = 0; i < bytes / 4; ++i)
      words[lane * (bytes / 4) + i] = rows[i][lane];
  WarpAccess access = describe(wave, group, place);
  access.values = static_cast<const std::byte*>(values != nullptr ? values : words);
  wave.memory->observer->store(access);
}

/// T is the widest unit of which the access consists.
template <class T>
struct Load {
  template <class Host>
  static void run(Wave& wave, LaneAddresses& group, Transfer transfer, Lanes* rows) {
    for_each_place<Host>(wave, group, transfer.bytes, Access::kRead, [&](Place place) {
      for (unsigned at = 0; at < transfer.bytes; at += sizeof(T)) {
        LaneArray<T, kLanes> buffer;
        const auto* values = reinterpret_cast<const std::byte*>(buffer.data());
        if (place <= Place::kShared)
          values = group.read<Host>(at, buffer);
        else if (place == Place::kPrivate)
          read_private<Host>(wave, group, at, buffer);
        else
          buffer = {};
        put<Host>(&rows[at / 4], group.lanes(), transfer, values);
      }
      if (is_observed(wave, place) && !group.window().holds(wave.memory->arguments, 1))
        wave.is_traced |= wave.memory->observer->load(describe(wave, group, place));
    });
  }

  template <class Host>
  static void read_private(const Wave& wave, const LaneAddresses& group, unsigned at,
                           LaneArray<T, kLanes>& values) {
    if (is_in_rows<T>(group)) {
      using Word = std::common_type_t<T, u32>;
      const Column<Host, Word> words(&wave.scratch.rows[(group.offset() + at) / 4], 0,
                                     group.lanes());
      const Word shift = group.offset() % 4 * 8;
      Host::overwrite(values, group.lanes(),
                      [&](size_t lane) { return static_cast<T>(words[lane] >> shift); });
      return;
    }
    for_each_private_piece<T>(
        wave, group, at, [&](std::byte* piece, unsigned lane, unsigned from, auto bytes) {
          std::memcpy(reinterpret_cast<std::byte*>(&values[lane]) + from, piece, bytes);
        });
  }

  template <class Host>
  static void put(Lanes* rows, u64 lanes, Transfer transfer, const std::byte* values) {
    if constexpr (sizeof(T) >= 4) {
      put_lanes<Host>(rows, lanes, [&](size_t lane) { return element<T>(values, lane); });
    } else {
      const u32 extension = transfer.is_signed ? ~0U : std::numeric_limits<T>::max();
      const u32 shift = transfer.half == Transfer::Half::kHigh ? 16 : 0;
      const u32 kept = transfer.half == Transfer::Half::kWhole ? 0 : 0xffff'0000 >> shift;
      put_lanes<Host>(rows, lanes, [&](size_t lane) {
        const u32 word = sign_extend(element<T>(values, lane), kWidth<T>) & extension;
        return (rows[0][lane] & kept) | (word << shift & ~kept);
      });
    }
  }
};

template <class T>
struct Store {
  template <class Host>
  static void run(Wave& wave, LaneAddresses& group, Transfer transfer, const Lanes* rows) {
    using Word = std::common_type_t<T, u32>;
    const Word shift = transfer.half == Transfer::Half::kHigh ? 16 : 0;
    for_each_place<Host>(wave, group, transfer.bytes, Access::kWrite, [&](Place place) {
      for (unsigned at = 0; at < transfer.bytes && place != Place::kNowhere; at += sizeof(T)) {
        const Column<Host, Word> words(&rows[at / 4], 0, group.lanes());
        LaneArray<T, kLanes> values;
        Host::overwrite(values, group.lanes(),
                        [&](size_t lane) { return static_cast<T>(words[lane] >> shift); });
        if (at == 0 && (is_observed(wave, place) || wave.is_traced))
          report_store(wave, group, place, transfer.bytes == sizeof(T) ? values.data() : nullptr,
                       rows, transfer.bytes);
        if (place == Place::kPrivate)
          write_private<Host>(wave, group, at, values);
        else
          group.write<Host>(at, values);
      }
    });
  }

  template <class Host>
  static void write_private(const Wave& wave, const LaneAddresses& group, unsigned at,
                            const LaneArray<T, kLanes>& values) {
    if constexpr (sizeof(T) >= 4) {
      if (is_in_rows<T>(group))
        return put_lanes<Host>(&wave.scratch.rows[(group.offset() + at) / 4], group.lanes(),
                               [&](size_t lane) { return values[lane]; });
    }
    for_each_private_piece<T>(
        wave, group, at, [&](std::byte* piece, unsigned lane, unsigned from, auto bytes) {
          std::memcpy(piece, reinterpret_cast<const std::byte*>(&values[lane]) + from, bytes);
        });
  }
};

template <template <class> class Body>
auto for_unit_of(Transfer transfer) {
  switch (transfer.bytes) {
    case 1: return kForms<Body<uint8_t>>.best();
    case 2: return kForms<Body<u16>>.best();
    case 8:
    case 16: return kForms<Body<u64>>.best();
    default: return kForms<Body<u32>>.best();
  }
}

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

template <class T>
void update(Wave& wave, LaneAddresses& group, Atomic operation, AtomicRegisters registers) {
  for (const int lane : ActiveLanes(group.wanted)) {
    const Address address = group.addresses[lane];
    if (address % sizeof(T) != 0)
      return wave.stop(
          {Fault::Kind::kAperture, misaligned_access(address, sizeof(T), Access::kWrite), lane});
    if (place_of(group, address) == Place::kPrivate)
      return wave.stop({Fault::Kind::kAperture,
                        {"an atomic operation on the thread's own stack",
                         "AMD GPUs have no atomic instructions for private memory",
                         "make the variable shared, or drop the atomic construct"},
                        lane});
  }
  const Column<Portable, T> data(&wave.vectors[registers.data], 0, 0);
  const Column<Portable, T> second(&wave.vectors[registers.second_data], 0, 0);
  for_each_place<Portable>(wave, group, sizeof(T), Access::kWrite, [&](Place place) {
    if (is_observed(wave, place))
      wave.memory->observer->begin_atomic(describe(wave, group, place, true));
    AtomicOutcome outcome{kind_of(operation), registers.old_value != kFirstSpareRegister};
    put_lanes<Portable>(&wave.vectors[registers.old_value], group.lanes(), [&](unsigned lane) -> T {
      if (place == Place::kNowhere)
        return 0;
      T value = 0;
      const T old = atomic_update<T>(group.at(lane), [&](T found) {
        return value = combine(operation, found, data[lane], second[lane]);
      });
      wave.memory->saw_activity |= value != old;
      outcome.turned_zero_to_one |= u64{old == 0 && value == 1} << lane;
      return old;
    });
    if (is_observed(wave, place))
      wave.memory->observer->end_atomic(describe(wave, group, place, true), outcome);
  });
}

}  // namespace

void load_lanes(Wave& wave, LaneAddresses& addresses, Transfer transfer, unsigned to) {
  for_unit_of<Load>(transfer)(wave, addresses, transfer, &wave.vectors[to]);
}

void store_lanes(Wave& wave, LaneAddresses& addresses, Transfer transfer, unsigned from) {
  wave.memory->saw_activity = true;
  for_unit_of<Store>(transfer)(wave, addresses, transfer, &wave.vectors[from]);
}

void update_lanes(Wave& wave, LaneAddresses& addresses, Transfer transfer,
                  AtomicRegisters registers) {
  if (transfer.bytes == 4)
    update<u32>(wave, addresses, transfer.atomic, registers);
  else
    update<u64>(wave, addresses, transfer.atomic, registers);
}

void load_scalars(Wave& wave, u64 address, unsigned dwords, unsigned to) {
  // Compilers widen a scalar load to the next size that exists, so only its first half and one
  // more byte are sure to be wanted.
  const unsigned wanted = dwords / 2 * 4 + 1;
  GroupMemory& memory = *wave.memory;
  memory.saw_activity = true;
  const Window window = memory.global->window(address, wanted, Access::kRead);
  std::fill_n(&wave.scalars[to], dwords, 0);
  if (window.size == 0)
    return wave.refuse_access(
        std::max<u64>(wave.exec(), 1),
        {Fault::Kind::kMemory, memory.global->explain(address, 4 * dwords, Access::kRead),
         wave.first_lane(), address});

  const u32 bytes = std::min<u64>(4 * dwords, window.base + window.size - address);
  for (unsigned i = 0; i < bytes / 4; ++i)
    wave.scalars[to + i] = load_shared<u32>(window.at(address + 4 * i));
  if (bytes % 4 != 0)
    std::memcpy(&wave.scalars[to + bytes / 4], window.at(address + bytes / 4 * 4), bytes % 4);

  if (memory.observer == nullptr || wave.exec() == 0 || window.holds(memory.arguments, 1))
    return;
  WarpAccess access{wave.step(wave.exec())};
  access.bytes = std::min(bytes, wanted + 3);
  access.origin = address;
  // What may have been wanted too is no access, but is traced all the same.
  wave.is_traced |= memory.observer->load(access) ||
                    std::count(&wave.scalars[to], &wave.scalars[to + dwords], kUnsetWord) != 0;
}

}  // namespace tenure::sim::gfx9
