// Loads, stores, atomics and fences. The first operand of an access is its address. Every access
// is ordered at least as strongly as any modifier asks.

#include <algorithm>

#include "sim/lanes/atomic_access.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/lanewise.h"
#include "sim/ptx/instructions/memory.h"
#include "sim/ptx/warp_access.h"

namespace tenure::sim::ptx {
namespace {

using Kind = syntax::Operand::Kind;

template <class T>
struct Load {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const unsigned elements = instruction.modes.elements;
    LocatedLanes::for_each_place<Host>(
        warp, instruction, lanes, sizeof(T) * elements, Access::kRead, [&](LocatedLanes& from) {
          if (from.is_observed_by(warp.observer()) && ordering_of(warp, instruction).is_atomic())
            warp.observer()->begin_atomic(from.describe(warp, instruction), Access::kRead);
          for (unsigned i = 0; i < elements; ++i)
            load<Host>(warp, from, i * sizeof(T), warp.row(instruction.operands[i + 1]));
          if (from.is_observed_by(warp.observer()) &&
              warp.observer()->load(from.describe(warp, instruction)))
            warp.start_tracing();
        });
    if (instruction.modes.polls)
      warp.note_poll();
  }

  template <class Host>
  static void load(Warp& warp, const LocatedLanes& from, unsigned offset, Row& to) {
    if (from.place() < Place::kPrivate) [[likely]] {
      from.read<Host, T>(offset, [&](auto value_of) {
        Host::assign(to, from.lanes(), [&](size_t lane) { return to_bits(value_of(lane)); });
      });
    } else if (from.place() == Place::kNowhere) {
      fill_lanes(to, 0, from.lanes());
    } else if (from.is_uniform()) {
      const Row& words = warp.local_row(from.offset() + offset);
      const uint64_t shift = (from.offset() + offset) % 8 * 8;
      Host::assign(to, from.lanes(),
                   [&](size_t lane) { return to_bits(static_cast<T>(words[lane] >> shift)); });
    } else {
      for_each_lane(from.lanes(), [&](unsigned lane) {
        to[lane] = to_bits(element<T>(warp.local_byte(lane, from.offset(lane) + offset), 0));
      });
    }
  }
};

template <class T>
struct Store {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const unsigned elements = instruction.modes.elements;
    LocatedLanes::for_each_place<Host>(
        warp, instruction, lanes, sizeof(T) * elements, Access::kWrite, [&](LocatedLanes& to) {
          if ((to.is_observed_by(warp.observer()) ||
               (to.place() == Place::kPrivate && warp.is_traced())) &&
              report<Host>(warp, instruction, to))
            return;
          for (unsigned i = 0; i < elements && to.place() != Place::kNowhere; ++i)
            store<Host>(warp, warp.row(instruction.operands[i + 1]), to, i * sizeof(T));
        });
  }

  template <class Host>
  static void store(Warp& warp, const Row& from, const LocatedLanes& to, unsigned offset) {
    if (to.place() != Place::kPrivate) [[likely]] {
      LaneArray<T, kWarpSize> values;
      Host::overwrite(values, to.lanes(), [&](size_t lane) { return static_cast<T>(from[lane]); });
      to.write<Host>(offset, values);
    } else if (to.is_uniform()) {
      Row& words = warp.local_row(to.offset() + offset);
      const uint64_t shift = (to.offset() + offset) % 8 * 8;
      const uint64_t mask = uint64_t{std::numeric_limits<T>::max()} << shift;
      Host::assign(words, to.lanes(), [&](size_t lane) {
        return (words[lane] & ~mask) | (from[lane] << shift & mask);
      });
    } else {
      for_each_lane(to.lanes(), [&](unsigned lane) {
        std::memcpy(warp.local_byte(lane, to.offset(lane) + offset), &from[lane], sizeof(T));
      });
    }
  }

  /// True if the observer has stored the values.
  template <class Host>
  static bool report(Warp& warp, const Instruction& instruction, LocatedLanes& to) {
    const unsigned elements = instruction.modes.elements;
    LaneArray<T, kWarpSize> values[4];
    if (elements == 1) {
      const Row& from = warp.row(instruction.operands[1]);
      Host::overwrite(values[0], to.lanes(),
                      [&](size_t lane) { return static_cast<T>(from[lane]); });
    } else {
      for (unsigned i = 0; i < kWarpSize * elements; ++i)
        std::memcpy(reinterpret_cast<std::byte*>(values) + i * sizeof(T),
                    &warp.row(instruction.operands[i % elements + 1])[i / elements], sizeof(T));
    }
    WarpAccess access = to.describe(warp, instruction);
    access.values = reinterpret_cast<const std::byte*>(values);
    return warp.observer()->store(access);
  }
};

}  // namespace

void take_ordering(Decoder& d) {
  Ordering& ordering = d.modes.ordering;
  // A launch here has no clusters, so each block is one.
  ordering.scope = d.take_any({"cta", "cluster"}) ? Scope::kTeam : Scope::kDevice;
  d.take_any({"gpu", "sys"});
  d.take("mmio");
  d.take("weak");
  if (d.take_any({"volatile", "relaxed"}))
    ordering.order = MemoryOrder::kRelaxed;
  else if (d.take("acquire"))
    ordering.order = MemoryOrder::kAcquire;
  else if (d.take("release"))
    ordering.order = MemoryOrder::kRelease;
  else if (d.take("acq_rel"))
    ordering.order = MemoryOrder::kAcquireRelease;
}

Instruction& emit_access(Decoder& d, Handler handler, size_t index) {
  const syntax::Operand& operand = d.operand(index);
  d.require(operand.kind == Kind::kAddress);
  const Value base =
      operand.name.empty() ? Value{d.constant(0)} : d.builder().resolve(operand.name);
  d.require(!base.is_predicate);

  Space& space = d.modes.space = d.take_space();
  if (base.space != Space::kRegister)
    space = base.space;
  else if (space == Space::kParam && !d.builder().is_kernel())
    space = Space::kLocal;
  return d.emit(handler, {base.slot}, static_cast<int64_t>(base.offset + operand.number.bits));
}

namespace {

template <bool kLoads>
void decode_transfer(Decoder& d) {
  static constexpr Forms<Handler> kStores[] = {kForms<Store<uint8_t>>, kForms<Store<uint16_t>>,
                                               kForms<Store<uint32_t>>, kForms<Store<uint64_t>>};
  static constexpr Forms<Handler> kLoadsBySign[2][4] = {
      {kForms<Load<uint8_t>>, kForms<Load<uint16_t>>, kForms<Load<uint32_t>>,
       kForms<Load<uint64_t>>},
      {kForms<Load<int8_t>>, kForms<Load<int16_t>>, kForms<Load<int32_t>>, kForms<Load<uint64_t>>}};

  d.modes.is_volatile = d.has("volatile") || d.has("cg") || d.has("cv");
  take_ordering(d);
  // GCC makes an atomic load of one that bypasses the cache, and CUB a store too.
  if (d.take_any({"cg", "cv"}))
    d.modes.ordering.order = std::max(d.modes.ordering.order, MemoryOrder::kRelaxed);
  d.modes.polls = d.modes.ordering.is_atomic();
  // There is no cache for these to advise.
  d.take("nc");
  d.take_any({"ca", "cs", "lu", "wb", "wt"});
  d.take_any({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
              "L1::no_allocate"});
  d.take_any({"L2::64B", "L2::128B", "L2::256B"});

  const Type type = d.take_type();
  d.require(type != Type::kPred);
  d.expect_operands(2);
  d.take_elements();
  const std::vector<Slot> values =
      d.elements(kLoads ? 0 : 1, type, kLoads ? Decoder::Use::kWrite : Decoder::Use::kRead);

  const int width = std::countr_zero(size_of(type));
  Instruction& instruction = emit_access(
      d, (kLoads ? kLoadsBySign[is_signed(type)][width] : kStores[width]).best(), kLoads ? 1 : 0);
  std::ranges::copy(values, instruction.operands.begin() + 1);
}

/// Operands: address, result, and the two of combine().
template <class T>
void atomic(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Row& results = warp.row(instruction.operands[1]);
  const Row& data = warp.row(instruction.operands[2]);
  const Row& second = warp.row(instruction.operands[3]);
  bool changed_any = false;
  LocatedLanes::for_each_place<Portable>(
      warp, instruction, lanes, sizeof(T), Access::kUpdate, [&](LocatedLanes& at) {
        auto result = update_atomically<T>(
            at, Atomic{instruction.modes.variant}, instruction.operands[1] != kDiscardSlot,
            warp.observer(), [&] { return at.describe(warp, instruction); },
            [&](unsigned lane) {
              return AtomicOperands<T>{at.place() == Place::kPrivate
                                           ? warp.local_byte(lane, at.offset(lane))
                                           : at.at(lane),
                                       static_cast<T>(data[lane]), static_cast<T>(second[lane])};
            });
        for_each_lane(at.lanes(), [&](unsigned lane) { results[lane] = result.old_values[lane]; });
        changed_any |= result.changed_any;
      });
  if (!changed_any)
    warp.note_poll();
}

/// What an operation on unsigned integers becomes for the instruction's type.
Atomic for_type(Atomic operation, const Modes& modes) {
  if (is_half(modes.type))
    return is_bfloat(modes.type) ? Atomic::kBfloatsAdd : Atomic::kHalvesAdd;
  // In single precision, an atomic on global memory flushes subnormals.
  if (is_float(modes.type))
    return modes.type == Type::kF32 && modes.space != Space::kShared ? Atomic::kFlushingFloatAdd
                                                                     : Atomic::kFloatAdd;
  if (is_signed(modes.type) && operation == Atomic::kUnsignedMin)
    return Atomic::kSignedMin;
  return is_signed(modes.type) && operation == Atomic::kUnsignedMax ? Atomic::kSignedMax
                                                                    : operation;
}

template <bool kHasResult>
void decode_atomic(Decoder& d) {
  static constexpr Handler kHandlers[] = {atomic<uint16_t>, atomic<uint32_t>, atomic<uint64_t>};
  static constexpr Atomic kOperations[] = {
      Atomic::kAdd,         Atomic::kAnd,         Atomic::kOr,        Atomic::kXor,
      Atomic::kUnsignedMin, Atomic::kUnsignedMax, Atomic::kIncrement, Atomic::kDecrement,
      Atomic::kSwap,        Atomic::kCompareSwap};
  take_ordering(d);
  d.modes.has_no_order = kHasResult && !d.modes.ordering.is_atomic() && !d.has("cas");
  d.modes.ordering.order = std::max(d.modes.ordering.order, MemoryOrder::kRelaxed);
  d.take("noftz");
  const Atomic operation = kOperations[d.take_required(
      {"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"})];
  const Type type = d.take_type();
  d.require(size_of(type) > 1 && (is_integer(type) || operation == Atomic::kAdd));
  const size_t address = kHasResult ? 1 : 0;
  const size_t last = address + (operation == Atomic::kCompareSwap ? 2 : 1);
  d.expect_operands(last + 1);

  Instruction& instruction =
      emit_access(d, kHandlers[std::countr_zero(size_of(type)) - 1], address);
  instruction.operands[1] = kHasResult ? d.destination(0, type) : kDiscardSlot;
  instruction.operands[2] = d.source(last, type);
  instruction.operands[3] = d.source(address + 1, type);
  instruction.modes.variant = static_cast<uint8_t>(for_type(operation, d.modes));
}

void fence(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  full_fence();
  if (TeamObserver* const observer = warp.observer())
    observer->fence(warp.step(instruction, lanes), instruction.modes.ordering);
}

void decode_fence(Decoder& d) {
  d.take_any({"sc", "gl"});
  d.modes.ordering.order = MemoryOrder::kAcquireRelease;
  take_ordering(d);
  d.expect_operands(0);
  d.emit(fence, {});
}

/// Operands: result, size, alignment.
void allocate_on_stack(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const auto operand = [&](int index) -> uint64_t {
      return static_cast<uint32_t>(warp.row(instruction.operands[index])[lane]);
    };
    const uint64_t start =
        align_up(warp.row(kFrameEndSlot)[lane], std::bit_ceil(std::max<uint64_t>(operand(2), 8)));
    warp.set_frame_end(lane, start + operand(1));
    warp.row(instruction.operands[0])[lane] = start;
  });
}

void decode_alloca(Decoder& d) {
  const Type type = d.take_type();
  const bool has_alignment = d.operand_count() == 3;
  d.require(is_integer(type));
  d.expect_operands(2 + has_alignment);
  d.emit(allocate_on_stack, {d.destination(0, type), d.source(1, type),
                             has_alignment ? d.source(2, type) : d.constant(0)});
}

void decode_stack_save(Decoder& d) {
  d.require(is_integer(d.take_type()));
  d.emit_simple(vectorised<identity>(), 0).operands[1] = kFrameEndSlot;
}

void restore_stack(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& ends = warp.row(instruction.operands[0]);
  for_each_lane(
      lanes, [&](unsigned lane) { warp.set_frame_end(lane, static_cast<uint32_t>(ends[lane])); });
}

void decode_stack_restore(Decoder& d) {
  d.require(is_integer(d.take_type()));
  d.expect_operands(1);
  d.emit(restore_stack, {d.source(0, d.modes.type)});
}

/// A prefetch has no effect that a program can see, and never faults.
void decode_prefetch(Decoder& d) {
  d.take_space();
  d.take_required({"L1", "L2"});
  d.expect_operands(1);
}

constexpr Opcode kMemoryOpcodes[] = {
    {"ld", decode_transfer<true>},    {"ldu", decode_transfer<true>},
    {"st", decode_transfer<false>},   {"atom", decode_atomic<true>},
    {"red", decode_atomic<false>},    {"membar", decode_fence},
    {"fence", decode_fence},          {"prefetch", decode_prefetch},
    {"prefetchu", decode_prefetch},   {"alloca", decode_alloca},
    {"stacksave", decode_stack_save}, {"stackrestore", decode_stack_restore},
};

}  // namespace

std::span<const Opcode> memory_opcodes() { return kMemoryOpcodes; }

}  // namespace tenure::sim::ptx
