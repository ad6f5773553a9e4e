#include "sim/gfx9/lane_memory.h"

#include <algorithm>

#include "sim/gfx9/lanewise.h"
#include "sim/gfx9/wave_access.h"

namespace tenure::sim::gfx9 {
namespace {

/// The rows of scratch, if each lane's T lies within its own column of one, or fills two.
template <class T>
Lanes* private_rows(const Wave& wave, const LocatedLanes& located, unsigned at) {
  const bool is_in_rows =
      located.is_uniform() && located.offset() % std::min<size_t>(sizeof(T), 4) == 0;
  return is_in_rows ? &wave.scratch.rows[(located.offset() + at) / 4] : nullptr;
}

template <class Host, class T>
void copy_rows(const Lanes* from, Lanes* to, u64 lanes) {
  for (size_t row = 0; row < sizeof(T) / 4; ++row)
    Host::assign(to[row], lanes, [&](size_t lane) { return from[row][lane]; });
}

/// Moves each lane's T between scratch and `values`, by dwords or else by bytes.
template <Access kAccess, class T>
[[gnu::noinline]] void move_private(const Wave& wave, const LocatedLanes& located, unsigned at,
                                    LaneArray<T, kLanes>& values) {
  for_each_lane(located.lanes(), [&](unsigned lane) {
    const u64 offset = located.offset(lane) + at;
    const auto move_by = [&](auto bytes) {
      for (unsigned done = 0; done < sizeof(T); done += bytes) {
        auto* const memory =
            reinterpret_cast<std::byte*>(&wave.scratch.rows[(offset + done) / 4][lane]) +
            (offset + done) % 4;
        auto* const value = reinterpret_cast<std::byte*>(&values[lane]) + done;
        kAccess == Access::kRead ? std::memcpy(value, memory, bytes)
                                 : std::memcpy(memory, value, bytes);
      }
    };
    constexpr std::integral_constant<unsigned, std::min<size_t>(sizeof(T), 4)> kWidest;
    offset % kWidest == 0 ? move_by(kWidest) : move_by(std::integral_constant<unsigned, 1>());
  });
}

/// T is the widest unit of which the access consists.
template <class T>
struct Load {
  template <class Host>
  static void run(Wave& wave, const LaneAddresses& addresses, Transfer transfer, Lanes* rows) {
    LocatedLanes::for_each_place<Host>(
        wave, addresses, transfer.bytes, Access::kRead, [&](LocatedLanes& from) {
          const bool is_observed = from.is_observed_by(wave.memory->observer) &&
                                   !from.window().holds(wave.memory->arguments, 1);
          if (is_observed && wave.next[-1].is_coherent)
            wave.memory->observer->begin_atomic(from.describe(wave), Access::kRead);
          for (unsigned at = 0; at < transfer.bytes; at += sizeof(T))
            load<Host>(wave, from, at, transfer, &rows[at / 4]);
          if (is_observed)
            wave.is_traced |= wave.memory->observer->load(from.describe(wave));
        });
  }

  template <class Host>
  static void load(const Wave& wave, const LocatedLanes& from, unsigned at, Transfer transfer,
                   Lanes* to) {
    const u64 lanes = from.lanes();
    if (from.place() <= Place::kShared) [[likely]]
      return from.read<Host, T>(at,
                                [&](auto value_of) { put<Host>(to, lanes, transfer, value_of); });
    LaneArray<T, kLanes> values;
    if (from.place() == Place::kNowhere) {
      values = {};
    } else if (const Lanes* const rows = private_rows<T>(wave, from, at)) {
      if constexpr (sizeof(T) >= 4)
        return copy_rows<Host, T>(rows, to, lanes);
      const u32 shift = from.offset() % 4 * 8;
      Host::overwrite(values, lanes,
                      [&](size_t lane) { return static_cast<T>((*rows)[lane] >> shift); });
    } else {
      move_private<Access::kRead>(wave, from, at, values);
    }
    put<Host>(to, lanes, transfer, [&](size_t lane) { return values[lane]; });
  }

  template <class Host, class ValueOf>
  static void put(Lanes* rows, u64 lanes, Transfer transfer, ValueOf value_of) {
    if constexpr (sizeof(T) >= 4) {
      put_lanes<Host>(rows, lanes, value_of);
    } else {
      const u32 extension = transfer.is_signed ? ~0U : std::numeric_limits<T>::max();
      const u32 shift = transfer.half == Transfer::Half::kHigh ? 16 : 0;
      const u32 kept = transfer.half == Transfer::Half::kWhole ? 0 : 0xffff'0000 >> shift;
      put_lanes<Host>(rows, lanes, [&](size_t lane) {
        const u32 word = sign_extend(value_of(lane), kWidth<T>) & extension;
        return (rows[0][lane] & kept) | (word << shift & ~kept);
      });
    }
  }
};

/// `values` is null if each lane stores several units, which are then taken from `rows`. The result
/// is true if the observer has stored them.
[[gnu::noinline]] bool report_store(const Wave& wave, LocatedLanes& to, const void* values,
                                    const Lanes* rows, unsigned bytes) {
  u32 words[4 * kLanes];
  for (unsigned lane = 0; values == nullptr && lane < kLanes; ++lane)
    for (unsigned i = 0; i < bytes / 4; ++i)
      words[lane * (bytes / 4) + i] = rows[i][lane];
  WarpAccess access = to.describe(wave);
  access.values = static_cast<const std::byte*>(values != nullptr ? values : words);
  return wave.memory->observer->store(access);
}

template <class T>
struct Store {
  template <class Host>
  static void run(Wave& wave, const LaneAddresses& addresses, Transfer transfer,
                  const Lanes* rows) {
    LocatedLanes::for_each_place<Host>(
        wave, addresses, transfer.bytes, Access::kWrite, [&](LocatedLanes& to) {
          wave.memory->saw_activity |= to.place() == Place::kShared;
          for (unsigned at = 0; at < transfer.bytes && to.place() != Place::kNowhere;
               at += sizeof(T))
            if (store<Host>(wave, &rows[at / 4], transfer, to, at))
              return;
        });
  }

  /// True if the observer has stored all the units.
  template <class Host>
  static bool store(const Wave& wave, const Lanes* from, Transfer transfer, LocatedLanes& to,
                    unsigned at) {
    const bool is_private = to.place() == Place::kPrivate;
    if (sizeof(T) >= 4 && is_private && !wave.is_traced)
      if (Lanes* const rows = private_rows<T>(wave, to, at)) {
        copy_rows<Host, T>(from, rows, to.lanes());
        return false;
      }

    const Column<Host, std::common_type_t<T, u32>> words(from, 0, to.lanes());
    const u32 shift = sizeof(T) < 4 && transfer.half == Transfer::Half::kHigh ? 16 : 0;
    LaneArray<T, kLanes> values;
    Host::overwrite(values, to.lanes(),
                    [&](size_t lane) { return static_cast<T>(words[lane] >> shift); });
    if (at == 0 && (to.is_observed_by(wave.memory->observer) || wave.is_traced) &&
        report_store(wave, to, transfer.bytes == sizeof(T) ? values.data() : nullptr, from,
                     transfer.bytes))
      return true;
    if (is_private)
      move_private<Access::kWrite>(wave, to, at, values);
    else
      to.write<Host>(at, values);
    return false;
  }
};

template <template <class> class Body>
auto for_unit_of(Transfer transfer) {
  static constexpr std::array kByUnit = {kForms<Body<uint8_t>>, kForms<Body<u16>>,
                                         kForms<Body<u32>>, kForms<Body<u64>>};
  return kByUnit[std::countr_zero(transfer.bytes | 8U)].best();
}

}  // namespace

void load_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned to) {
  for_unit_of<Load>(transfer)(wave, addresses, transfer, &wave.vectors[to]);
}

void store_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned from) {
  for_unit_of<Store>(transfer)(wave, addresses, transfer, &wave.vectors[from]);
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
