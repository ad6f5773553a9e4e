#include "sim/gfx9/lane_memory.h"

#include <algorithm>
#include <cmath>

#include "sim/core/atomics.h"
#include "sim/core/memory_view.h"

namespace tenure::sim::gfx9 {
namespace {

constexpr unsigned kScratchRowBytes = 4 * kLanes;

/// Finds the host's bytes behind the addresses of one instruction.
class Locator {
 public:
  Locator(Wave& wave, const LaneAddresses& addresses, unsigned bytes, Access access)
      : wave_(wave), addresses_(addresses), bytes_(bytes), access_(access) {}

  /// Null after a fault.
  std::byte* locate(int lane) {
    const u64 address = addresses_.of[lane];
    return window_.holds(address, bytes_) ? window_.at(address) : locate_anew(lane, address);
  }

  /// Then the access is not contiguous: see scratch_byte().
  bool is_private(int lane) const {
    return addresses_.has_apertures && addresses_.of[lane] >> 32 == kPrivateAperture;
  }

  /// Where byte `index` of a private access is.
  std::byte* scratch_byte(int lane, unsigned index) const {
    const u32 offset = addresses_.of[lane] + index;
    return wave_.scratch.data + offset / 4 * kScratchRowBytes + lane * 4 + offset % 4;
  }

  bool check_private(int lane) {
    const u32 offset = addresses_.of[lane];
    if (u64{offset} + bytes_ <= wave_.scratch.bytes_per_lane) [[likely]]
      return true;
    wave_.stop({Fault::Kind::kAperture,
                stack_overrun(offset, bytes_, access_, wave_.scratch.bytes_per_lane), lane});
    return false;
  }

 private:
  [[gnu::noinline]] std::byte* locate_anew(int lane, u64 address) {
    GroupMemory& memory = *wave_.memory;
    if (addresses_.has_apertures && address >> 32 == kSharedAperture) {
      window_ = {shared_address(0), memory.lds.size(), memory.lds.data()};
      if (window_.holds(address, bytes_))
        return window_.at(address);
      wave_.stop({Fault::Kind::kAperture,
                  shared_memory_overrun(static_cast<u32>(address), bytes_, access_, window_.size),
                  lane});
      return nullptr;
    }
    memory.saw_activity = true;
    window_ = memory.global->window(address, bytes_, access_);
    if (window_.size != 0)
      return window_.at(address);
    wave_.stop(
        {Fault::Kind::kMemory, memory.global->explain(address, bytes_, access_), lane, address});
    return nullptr;
  }

  Wave& wave_;
  const LaneAddresses& addresses_;
  const unsigned bytes_;
  const Access access_;
  Window window_;
};

/// The widest unit in which an access of kBytes is indivisible, if it is aligned.
template <unsigned kBytes>
using Unit = std::conditional_t<
    kBytes == 1, uint8_t,
    std::conditional_t<kBytes == 2, u16, std::conditional_t<kBytes % 8 == 0, u64, u32>>>;

template <unsigned kBytes, Access kAccess>
void move_bytes(std::byte* memory, std::byte* value) {
  using T = Unit<kBytes>;
  if (reinterpret_cast<uintptr_t>(memory) % sizeof(T) != 0) [[unlikely]] {
    if constexpr (kAccess == Access::kRead)
      std::memcpy(value, memory, kBytes);
    else
      std::memcpy(memory, value, kBytes);
    return;
  }
  for (unsigned at = 0; at < kBytes; at += sizeof(T)) {
    T unit;
    if constexpr (kAccess == Access::kRead) {
      unit = load_shared<T>(memory + at);
      std::memcpy(value + at, &unit, sizeof unit);
    } else {
      std::memcpy(&unit, value + at, sizeof unit);
      store_shared(memory + at, unit);
    }
  }
}

/// Moves one lane's bytes between memory and `words`. False after a fault.
template <unsigned kBytes, Access kAccess>
bool access_lane(Locator& locator, int lane, u32* words) {
  auto* const value = reinterpret_cast<std::byte*>(words);
  if (!locator.is_private(lane)) {
    std::byte* const memory = locator.locate(lane);
    if (memory != nullptr)
      move_bytes<kBytes, kAccess>(memory, value);
    return memory != nullptr;
  }
  if (!locator.check_private(lane))
    return false;
  constexpr unsigned kStep = std::min(kBytes, 4U);
  if (reinterpret_cast<uintptr_t>(locator.scratch_byte(lane, 0)) % kStep == 0) {
    for (unsigned at = 0; at < kBytes; at += kStep)
      move_bytes<kStep, kAccess>(locator.scratch_byte(lane, at), value + at);
  } else {
    for (unsigned at = 0; at < kBytes; ++at)
      move_bytes<1, kAccess>(locator.scratch_byte(lane, at), value + at);
  }
  return true;
}

template <unsigned kBytes>
void load(Wave& wave, const LaneAddresses& addresses, Transfer transfer, Lanes* rows) {
  Locator locator(wave, addresses, kBytes, Access::kRead);
  for (const int lane : ActiveLanes(addresses.lanes)) {
    u32 words[(kBytes + 3) / 4] = {};
    if (!access_lane<kBytes, Access::kRead>(locator, lane, words))
      return;
    if constexpr (kBytes < 4) {
      if (transfer.is_signed)
        words[0] = sign_extend(words[0], 8 * kBytes);
      if (transfer.half == Transfer::Half::kLow)
        words[0] = (rows[0][lane] & 0xffff'0000) | (words[0] & 0xffff);
      else if (transfer.half == Transfer::Half::kHigh)
        words[0] = (rows[0][lane] & 0xffff) | words[0] << 16;
    }
    for (size_t i = 0; i < std::size(words); ++i)
      rows[i][lane] = words[i];
  }
}

template <unsigned kBytes>
void store(Wave& wave, const LaneAddresses& addresses, Transfer transfer, const Lanes* rows) {
  Locator locator(wave, addresses, kBytes, Access::kWrite);
  for (const int lane : ActiveLanes(addresses.lanes)) {
    u32 words[(kBytes + 3) / 4];
    for (size_t i = 0; i < std::size(words); ++i)
      words[i] = rows[i][lane];
    if (kBytes < 4 && transfer.half == Transfer::Half::kHigh)
      words[0] >>= 16;
    if (!access_lane<kBytes, Access::kWrite>(locator, lane, words))
      return;
  }
}

/// Calls `f` with `bytes` as a constant.
template <class F>
void with_size(unsigned bytes, F f) {
  switch (bytes) {
    case 1: return f(std::integral_constant<unsigned, 1>());
    case 2: return f(std::integral_constant<unsigned, 2>());
    case 4: return f(std::integral_constant<unsigned, 4>());
    case 8: return f(std::integral_constant<unsigned, 8>());
    case 12: return f(std::integral_constant<unsigned, 12>());
    default: return f(std::integral_constant<unsigned, 16>());
  }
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
  }
  return old;
}

template <class T>
void update(Wave& wave, const LaneAddresses& addresses, Atomic operation,
            AtomicRegisters registers) {
  Locator locator(wave, addresses, sizeof(T), Access::kWrite);
  for (const int lane : ActiveLanes(addresses.lanes)) {
    const auto read = [&](unsigned index) {
      return static_cast<T>(u64{wave.vectors[index + 1][lane]} << 32 | wave.vectors[index][lane]);
    };
    const auto updated = [&](T old) {
      return combine(operation, old, read(registers.data), read(registers.second_data));
    };
    if (addresses.of[lane] % sizeof(T) != 0)
      return wave.stop({Fault::Kind::kAperture,
                        misaligned_access(addresses.of[lane], sizeof(T), Access::kWrite), lane});
    if (locator.is_private(lane))
      return wave.stop({Fault::Kind::kAperture,
                        {"an atomic operation on the thread's own stack",
                         "AMD GPUs have no atomic instructions for private memory",
                         "make the variable shared, or drop the atomic construct"},
                        lane});
    std::byte* const memory = locator.locate(lane);
    if (memory == nullptr)
      return;
    const T old = atomic_update<T>(memory, updated);
    wave.memory->saw_activity |= updated(old) != old;
    for (unsigned i = 0; i < sizeof(T) / 4; ++i)
      wave.vectors[registers.old_value + i][lane] = u64{old} >> 32 * i;
  }
}

}  // namespace

void load_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned to) {
  with_size(transfer.bytes,
            [&](auto bytes) { load<bytes()>(wave, addresses, transfer, &wave.vectors[to]); });
}

void store_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer, unsigned from) {
  wave.memory->saw_activity = true;
  with_size(transfer.bytes,
            [&](auto bytes) { store<bytes()>(wave, addresses, transfer, &wave.vectors[from]); });
}

void update_lanes(Wave& wave, const LaneAddresses& addresses, Transfer transfer,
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
  MemoryView& global = *wave.memory->global;
  wave.memory->saw_activity = true;
  const Window window = global.window(address, wanted, Access::kRead);
  if (window.size == 0)
    return wave.stop({Fault::Kind::kMemory, global.explain(address, 4 * dwords, Access::kRead),
                      wave.first_lane(), address});
  for (unsigned i = 0; i < dwords; ++i, address += 4) {
    u32& word = wave.scalars[to + i];
    word = 0;
    if (window.holds(address, 4))
      word = load_shared<u32>(window.at(address));
    else if (window.holds(address, 1))
      std::memcpy(&word, window.at(address), window.base + window.size - address);
  }
}

}  // namespace tenure::sim::gfx9
