// Comparisons and selection.

#include <cmath>

#include "sim/lanes/comparisons.h"
#include "sim/ptx/instructions/halves.h"

namespace tenure::sim::ptx {
namespace {

/// How the result joins the third source, in the instruction's offset. The modes' variant is the
/// set of outcomes for which the comparison holds.
enum Join : uint8_t { kAnd, kOr, kXor };

uint8_t take_comparison(Decoder& d) {
  static constexpr std::pair<std::string_view, uint8_t> kComparisons[] = {
      {"eq", kEqual},
      {"ne", kLess | kGreater},
      {"lt", kLess},
      {"le", kLess | kEqual},
      {"gt", kGreater},
      {"ge", kGreater | kEqual},
      {"lo", kLess},
      {"ls", kLess | kEqual},
      {"hi", kGreater},
      {"hs", kGreater | kEqual},
      {"equ", kUnordered | kEqual},
      {"neu", kUnordered | kLess | kGreater},
      {"ltu", kUnordered | kLess},
      {"leu", kUnordered | kLess | kEqual},
      {"gtu", kUnordered | kGreater},
      {"geu", kUnordered | kGreater | kEqual},
      {"num", kLess | kEqual | kGreater},
      {"nan", kUnordered}};
  for (const auto& [name, outcomes] : kComparisons)
    if (d.take(name))
      return outcomes;
  d.unsupported();
}

bool holds(uint8_t comparison, double a, double b) {
  const unsigned ordered = (a < b) * kLess + (a == b) * kEqual + (a > b) * kGreater;
  return (comparison & (ordered != 0 ? ordered : +kUnordered)) != 0;
}

/// Operands: result, second result, a, b, the predicate to join with.
void store_results(Warp& warp, const Instruction& instruction, LaneMask lanes, LaneMask first,
                   LaneMask second) {
  const LaneMask other =
      warp.predicate(instruction.operands[4]) ^ (instruction.modes.negate ? kAllLanes : 0);
  const auto join = [&](LaneMask value) {
    if (instruction.offset == kAnd)
      return value & other;
    return instruction.offset == kOr ? value | other : value ^ other;
  };
  warp.set_predicate(instruction.operands[0], lanes, join(first));
  warp.set_predicate(instruction.operands[1], lanes, join(second));
}

template <class Host, class Read>
LaneMask compare_sources(Warp& warp, const Instruction& instruction, LaneMask lanes, Read read) {
  return compare_lanes<Host, kWarpSize>(
      instruction.modes.variant, lanes, &warp.row(instruction.operands[2]),
      &warp.row(instruction.operands[3]),
      [&](const Row* row, size_t lane) { return read((*row)[lane]); });
}

template <class T, bool kFlushes = false>
struct Compare {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const LaneMask result = compare_sources<Host>(warp, instruction, lanes, [](uint64_t bits) {
      if constexpr (kFlushes)
        return flush_subnormal(from_bits<T>(bits));
      else
        return +from_bits<T>(bits);
    });
    store_results(warp, instruction, lanes, result, ~result);
  }
};

/// With a pair of halves, the second result is that of the high ones.
void compare_widened(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Modes modes = instruction.modes;
  const auto compare_at = [&](unsigned shift) {
    return compare_sources<Portable>(warp, instruction, lanes, [&](uint64_t bits) {
      return widen(modes.type, bits >> shift, modes.flush);
    });
  };
  const LaneMask result = compare_at(0);
  store_results(warp, instruction, lanes, result, is_pair(modes.type) ? compare_at(16) : ~result);
}

Handler take_compared_type(Decoder& d) {
  const Type type = d.take_type();
  if (!is_float(type))
    return for_integer_type(d, type, []<class T>(T) { return kForms<Compare<T>>.best(); });
  d.modes.flush = d.take("ftz");
  if (type == Type::kF32 && d.modes.flush)
    return kForms<Compare<float, true>>.best();
  if (is_half(type) || d.modes.flush)
    return compare_widened;
  return type == Type::kF32 ? kForms<Compare<float>>.best() : kForms<Compare<double>>.best();
}

void emit_comparison(Decoder& d, Slot first, Slot second) {
  const Handler handler = take_compared_type(d);
  d.modes.variant = take_comparison(d);
  const std::optional<uint8_t> join = d.take_any({"and", "or", "xor"});
  d.expect_operands(join ? 4 : 3);
  d.computes = true;
  const Slot other = join ? d.condition(3) : kAllOnesSlot;
  d.emit(handler, {first, second, d.source(1, d.modes.type), d.source(2, d.modes.type), other},
         join.value_or(kAnd));
}

/// Operands: result, value if true, value if false, predicate.
struct Select {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    Row& result = warp.row(instruction.operands[0]);
    const Row& if_true = warp.row(instruction.operands[1]);
    const Row& if_false = warp.row(instruction.operands[2]);
    const LaneMask chosen = lanes & warp.predicate(instruction.operands[3]);
    if (chosen != 0)
      Host::assign(result, chosen, [&](size_t lane) { return if_true[lane]; });
    if (chosen != lanes)
      Host::assign(result, lanes & ~chosen, [&](size_t lane) { return if_false[lane]; });
  }
};

void emit_select(Decoder& d, Type type, Slot condition) {
  d.expect_operands(4);
  d.require(type != Type::kPred);
  d.emit(kForms<Select>.best(),
         {d.destination(0, type), d.source(1, type), d.source(2, type), condition});
}

uint32_t compare_pairs(Modes modes, uint32_t a, uint32_t b, uint16_t truth) {
  const auto half = [&](unsigned shift) -> uint32_t {
    return holds(modes.variant, widen(modes.type, a >> shift, modes.flush),
                 widen(modes.type, b >> shift, modes.flush))
               ? truth
               : 0;
  };
  return half(16) << 16 | half(0);
}

void decode_set(Decoder& d) {
  const Type type = d.next_type();
  d.require(type != Type::kPred);
  uint64_t truth = UINT64_MAX;
  if (is_float(type))
    truth = is_half(type) ? narrow_to_half(type, 1, Rounding::kNearestEven) : Number{1}.as(type);

  if (d.has("f16x2") || d.has("bf16x2")) {
    take_compared_type(d);
    d.modes.variant = take_comparison(d);
    d.emit_simple(kLanewiseWithModes<compare_pairs>, 2).operands[3] = d.constant(truth);
    return;
  }
  emit_comparison(d, kScratchSlot, kDiscardSlot);
  d.emit(kForms<Select>.best(),
         {d.destination(0, type), d.constant(truth), d.constant(0), kScratchSlot});
}

void decode_select_by_sign(Decoder& d) {
  const Type type = d.next_type();
  const Handler handler = take_compared_type(d);
  d.modes.variant = kGreater | kEqual;
  d.emit(handler,
         {kScratchSlot, kDiscardSlot, d.source(3, d.modes.type), d.constant(0), kAllOnesSlot});
  emit_select(d, type, kScratchSlot);
}

/// The variant has a bit for each result of fpclassify that passes.
template <class F>
void test_class(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& values = warp.row(instruction.operands[1]);
  LaneMask result = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    result |= (instruction.modes.variant >> std::fpclassify(from_bits<F>(values[lane])) & 1U)
              << lane;
  });
  warp.set_predicate(instruction.operands[0], lanes, result);
}

void decode_test(Decoder& d) {
  // PTX counts zero as normal.
  constexpr uint8_t kNormal = 1 << FP_NORMAL | 1 << FP_ZERO;
  constexpr uint8_t kFinite = kNormal | 1 << FP_SUBNORMAL;
  constexpr uint8_t kClasses[] = {kFinite,     1 << FP_INFINITE, kFinite | 1 << FP_INFINITE,
                                  1 << FP_NAN, kNormal,          1 << FP_SUBNORMAL};
  d.modes.variant = kClasses[d.take_required(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  const Type type = d.take_type();
  d.require(type == Type::kF32 || type == Type::kF64);
  d.computes = true;
  d.expect_operands(2);
  d.emit(type == Type::kF32 ? test_class<float> : test_class<double>,
         {d.destination(0, Type::kPred), d.source(1, type)});
}

constexpr Opcode kCompareOpcodes[] = {
    {"setp",
     [](Decoder& d) {
       const auto [first, second] = d.destinations(0, Type::kPred);
       emit_comparison(d, first, second);
     }},
    {"set", decode_set},
    {"selp", [](Decoder& d) { emit_select(d, d.take_type(), d.source(3, Type::kPred)); }},
    {"slct", decode_select_by_sign},
    {"testp", decode_test},
};

}  // namespace

std::span<const Opcode> compare_opcodes() { return kCompareOpcodes; }

}  // namespace tenure::sim::ptx
