// Loads, stores, atomics and fences. The first operand of an access is its address. Every access
// is ordered at least as strongly as any modifier asks.

#include <algorithm>

#include "sim/core/atomics.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/halves.h"

namespace tenure::sim::ptx {
namespace {

using Kind = syntax::Operand::Kind;

template <class T>
void load(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Warp::Pointers pointers;
  warp.locate(instruction, lanes, sizeof(T) * instruction.modes.elements, Access::kRead, pointers);
  for (unsigned i = 0; i < instruction.modes.elements; ++i) {
    Row& values = warp.row(instruction.operands[i + 1]);
    for_each_lane(lanes, [&](unsigned lane) {
      values[lane] = to_bits(load_shared<T>(pointers[lane] + i * sizeof(T)));
    });
  }
  if (instruction.modes.polls)
    warp.note_poll();
}

template <class T>
void store(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Warp::Pointers pointers;
  warp.locate(instruction, lanes, sizeof(T) * instruction.modes.elements, Access::kWrite, pointers);
  for (unsigned i = 0; i < instruction.modes.elements; ++i) {
    const Row& values = warp.row(instruction.operands[i + 1]);
    for_each_lane(lanes, [&](unsigned lane) {
      store_shared(pointers[lane] + i * sizeof(T), static_cast<T>(values[lane]));
    });
  }
}

/// Takes the ordering and scope. True if the access is one that threads synchronise with.
bool take_ordering(Decoder& d) {
  d.take_any({"cta", "cluster", "gpu", "sys"});
  d.take("mmio");
  return !d.take("weak") && d.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"});
}

/// Emits an access to the address in the operand `index`.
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

template <bool kLoads>
void decode_transfer(Decoder& d) {
  static constexpr Handler kStores[] = {store<uint8_t>, store<uint16_t>, store<uint32_t>,
                                        store<uint64_t>};
  static constexpr Handler kLoadsBySign[2][4] = {
      {load<uint8_t>, load<uint16_t>, load<uint32_t>, load<uint64_t>},
      {load<int8_t>, load<int16_t>, load<int32_t>, load<uint64_t>}};

  d.modes.polls = take_ordering(d);
  // There is no cache for these to advise.
  d.take("nc");
  d.modes.polls |= d.take_any({"cg", "cv"}).has_value();  // GCC spins on these.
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
      d, kLoads ? kLoadsBySign[is_signed(type)][width] : kStores[width], kLoads ? 1 : 0);
  std::ranges::copy(values, instruction.operands.begin() + 1);
}

// In the order of decode_atomic's list.
enum AtomicOperation : uint8_t {
  kAdd,
  kAnd,
  kOr,
  kXor,
  kMinimum,
  kMaximum,
  kIncrement,
  kDecrement,
  kExchange,
  kCompareAndSwap,
};

uint64_t add_floats(Modes modes, uint64_t a, uint64_t b) {
  if (modes.type == Type::kF64)
    return to_bits(from_bits<double>(a) + from_bits<double>(b));
  if (is_half(modes.type))
    return on_halves(modes, std::plus(), a, b);
  // In single precision, an atomic on global memory flushes subnormals.
  const auto flush = [&](float value) {
    return modes.space == Space::kShared ? value : flush_subnormal(value);
  };
  return to_bits(flush(flush(from_bits<float>(a)) + flush(from_bits<float>(b))));
}

template <class T>
T combine(Modes modes, T old, T b, T c) {
  using Signed = std::make_signed_t<T>;
  const bool is_less =
      is_signed(modes.type) ? static_cast<Signed>(old) < static_cast<Signed>(b) : old < b;
  switch (modes.variant) {
    case kAdd: return is_float(modes.type) ? add_floats(modes, old, b) : old + b;
    case kAnd: return old & b;
    case kOr: return old | b;
    case kXor: return old ^ b;
    case kMinimum: return is_less ? old : b;
    case kMaximum: return is_less ? b : old;
    case kIncrement: return old >= b ? 0 : old + 1;
    case kDecrement: return old == 0 || old > b ? b : old - 1;
    case kExchange: return b;
    default: return old == b ? c : old;
  }
}

/// Operands: address, result, b, c.
template <class T>
void atomic(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  Warp::Pointers pointers;
  warp.locate(instruction, lanes, sizeof(T), Access::kWrite, pointers);
  Row& results = warp.row(instruction.operands[1]);
  const Row& b = warp.row(instruction.operands[2]);
  const Row& c = warp.row(instruction.operands[3]);
  bool changed_any = false;
  for_each_lane(lanes, [&](unsigned lane) {
    results[lane] = atomic_update<T>(pointers[lane], [&](T old) {
      const T value = combine<T>(instruction.modes, old, b[lane], c[lane]);
      changed_any |= value != old;
      return value;
    });
  });
  if (!changed_any)
    warp.note_poll();
}

template <bool kHasResult>
void decode_atomic(Decoder& d) {
  static constexpr Handler kHandlers[] = {atomic<uint16_t>, atomic<uint32_t>, atomic<uint64_t>};
  take_ordering(d);
  d.take("noftz");
  const uint8_t operation = d.modes.variant =
      d.take_required({"add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"});
  const Type type = d.take_type();
  d.require(size_of(type) > 1 && (is_integer(type) || operation == kAdd));
  const size_t address = kHasResult ? 1 : 0;
  const size_t last = address + (operation == kCompareAndSwap ? 2 : 1);
  d.expect_operands(last + 1);

  Instruction& instruction =
      emit_access(d, kHandlers[std::countr_zero(size_of(type)) - 1], address);
  instruction.operands[1] = kHasResult ? d.destination(0, type) : kDiscardSlot;
  instruction.operands[2] = d.source(address + 1, type);
  instruction.operands[3] = d.source(last, type);
}

void decode_fence(Decoder& d) {
  d.take_any({"sc", "gl"});
  take_ordering(d);
  d.expect_operands(0);
  d.emit([](Warp&, const Instruction&, LaneMask) { full_fence(); }, {});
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
  d.emit_simple(kLanewise<identity>, 0).operands[1] = kFrameEndSlot;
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

constexpr Opcode kOpcodes[] = {
    {"ld", decode_transfer<true>},    {"ldu", decode_transfer<true>},
    {"st", decode_transfer<false>},   {"atom", decode_atomic<true>},
    {"red", decode_atomic<false>},    {"membar", decode_fence},
    {"fence", decode_fence},          {"prefetch", decode_prefetch},
    {"prefetchu", decode_prefetch},   {"alloca", decode_alloca},
    {"stacksave", decode_stack_save}, {"stackrestore", decode_stack_restore},
};

}  // namespace

std::span<const Opcode> memory_opcodes() { return kOpcodes; }

}  // namespace tenure::sim::ptx
