#include "sim/gfx9/lanewise.h"

#include <algorithm>

#include "sim/core/floats.h"
#include "sim/gfx9/cross_lane.h"

namespace tenure::sim::gfx9 {
namespace {

constexpr unsigned kDestinationPosition = 3;

struct Part {
  unsigned first;
  unsigned width;
};

Part part_of(Select select) {
  const auto number = static_cast<unsigned>(select);
  return select <= Select::kByte3 ? Part{8 * number, 8} : Part{16 * (number - 4), 16};
}

u32 flush_denormal(u32 bits) { return (bits & 0x7f80'0000) == 0 ? bits & 0x8000'0000 : bits; }

void write_mask(Wave& wave, const Instruction& instruction, u64 mask) {
  wave.set_scalar(instruction.mask_destination.index, mask);
  if (instruction.opcode->has(kWritesExec))
    wave.set_scalar(kExec, mask);
}

/// For an instruction without modifiers, which most are.
template <int kSources, bool kWritesMask>
struct Plain {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    if (!wave.is_in_plain_mode()) [[unlikely]]
      return execute_lanewise(wave, instruction);
    const Lanes* sources[3] = {};
#pragma GCC unroll 3
    for (int i = 0; i < kSources; ++i)
      sources[i] = source_rows<Host>(wave, instruction, i,
                                     is_64_bit(instruction.opcode->semantics.sources[i]));
    const u64 mask =
        instruction.compute(&wave.vectors[instruction.destination.index], sources[0], sources[1],
                            sources[2], wave.read<u64>(instruction.mask_source), wave.exec());
    if constexpr (kWritesMask)
      write_mask(wave, instruction, mask);
  }
};

/// One instruction with modifiers, while it executes.
template <class Host>
class Modified {
 public:
  Modified(Wave& wave, const Instruction& instruction)
      : wave_(wave),
        instruction_(instruction),
        semantics_(instruction.opcode->semantics),
        lanes_(wave.exec()) {}

  void execute() {
    const Lanes* sources[3] = {};
    for (int i = 0; i < 3 && semantics_.sources[i] > Type::kMask; ++i)
      sources[i] = read_source(i);
    Lanes* const destination = &register_of(instruction_.destination, kDestinationPosition);
    const bool is_whole = instruction_.destination.select == Select::kDword;
    Lanes* const result = is_whole ? destination : copies_[kDestinationPosition];
    const u64 mask = instruction_.compute(result, sources[0], sources[1], sources[2],
                                          wave_.read<u64>(instruction_.mask_source), lanes_);
    if (semantics_.writes_mask)
      write_mask(wave_, instruction_, mask);
    if (instruction_.clamp || instruction_.output_scale != 0)
      scale_and_clamp(result);
    if (flushes(semantics_.result))
      Host::assign(*result, lanes_, [&](size_t lane) { return flush_denormal((*result)[lane]); });
    if (!is_whole && semantics_.result != Type::kNone)
      write_part(*result, *destination);
  }

 private:
  Lanes& register_of(const Operand& operand, unsigned position) const {
    if (wave_.indexes_registers && bit(wave_.scalars[kM0], 12 + position)) [[unlikely]]
      return wave_.vectors[(operand.index + field(wave_.scalars[kM0], 0, 8)) % kFirstSpareRegister];
    return wave_.vectors[operand.index];
  }

  bool flushes(Type type) const {
    return type == Type::kF32 &&
           (!wave_.keeps_f32_denormals() || instruction_.opcode->has(kFlushesDenormals));
  }

  const Lanes* read_source(int source) {
    const Operand& operand = instruction_.sources[source];
    const Type type = semantics_.sources[source];
    Lanes* const copy = copies_[source];
    const Lanes* rows =
        operand.kind == Operand::Kind::kVector
            ? &register_of(operand, source)
            : broadcast<Host>(wave_.read<u64>(operand), is_64_bit(type), lanes_, copy);
    const auto change = [&](unsigned row, auto changed) {
      const Lanes& words = rows[row];
      Host::overwrite(copy[row], lanes_, [&](size_t lane) { return changed(words[lane]); });
      if (rows != copy && is_64_bit(type))
        Host::copy(&copy[1 - row], rows[1 - row]);
      rows = copy;
    };
    if (source == 0 && instruction_.swizzle.is_used) [[unlikely]]
      rows = swizzle(rows, copy);
    if (operand.select != Select::kDword) {
      const Part part = part_of(operand.select);
      const u32 kept = operand.sign_extend ? ~0U : (1U << part.width) - 1;
      change(0, [&](u32 word) { return sign_extend(word >> part.first, part.width) & kept; });
    }
    if (flushes(type))
      change(0, [](u32 word) { return flush_denormal(word); });
    if (operand.absolute || operand.negate) {
      const u32 sign = is_16_bit(type) ? 0x8000 : 0x8000'0000;
      const u32 kept = operand.absolute ? ~sign : ~0U;
      const u32 flipped = operand.negate ? sign : 0;
      change(is_64_bit(type), [&](u32 word) { return (word & kept) ^ flipped; });
    }
    return rows;
  }

  /// It also drops the lanes that the control leaves out.
  [[gnu::noinline]] const Lanes* swizzle(const Lanes* rows, Lanes* copy) {
    const LaneSwizzle& swizzle = instruction_.swizzle;
    for (const int lane : ActiveLanes(wave_.exec())) {
      const std::optional<int> other = swizzled_lane(swizzle.control, lane);
      const bool is_valid = other && bit(wave_.exec(), *other);
      copy[0][lane] = is_valid ? rows[0][*other] : 0;
      copy[1][lane] = is_valid ? rows[1][*other] : 0;
      if (!bit(swizzle.row_mask, lane / 16) || !bit(swizzle.bank_mask, lane / 4 % 4) ||
          (!is_valid && !swizzle.zero_out_of_range))
        lanes_ &= ~(u64{1} << lane);
    }
    return copy;
  }

  [[gnu::noinline]] void scale_and_clamp(Lanes* rows) const {
    const auto apply = [&]<class T>(T) {
      constexpr f32 kScales[] = {1, 2, 4, 0.5};
      const Column<Portable, T> values(rows, 0, lanes_);
      put_lanes<Portable>(rows, lanes_, [&](size_t lane) {
        const T value = values[lane] * T(kScales[instruction_.output_scale]);
        return instruction_.clamp ? clamp_to_unit(value) : value;
      });
    };
    if (semantics_.result == Type::kF16)
      apply(f16{});
    else if (semantics_.result == Type::kF32)
      apply(f32{});
    else if (semantics_.result == Type::kF64)
      apply(f64{});
  }

  void write_part(const Lanes& result, Lanes& destination) const {
    const Part part = part_of(instruction_.destination.select);
    const u32 mask = ((1U << part.width) - 1) << part.first;
    const u32 written = instruction_.unused == Unused::kSignExtend ? ~0U : mask;
    const u32 kept = instruction_.unused == Unused::kPreserve ? ~mask : 0;
    Host::assign(destination, lanes_, [&](size_t lane) {
      const u32 word = sign_extend(result[lane], part.width);
      return (word << part.first & written) | (destination[lane] & kept);
    });
  }

  Wave& wave_;
  const Instruction& instruction_;
  const Semantics& semantics_;
  u64 lanes_;
  Lanes copies_[4][2];
};

struct General {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    Modified<Host>(wave, instruction).execute();
  }
};

struct Copy {
  template <class Host>
  static void run(const Lanes& from, Lanes& to, u64 lanes) {
    Host::assign(to, lanes, [&](size_t lane) { return from[lane]; });
  }
};

}  // namespace

void execute_lanewise(Wave& wave, const Instruction& instruction) {
  execute_best<General>(wave, instruction);
}

Handler choose_lanewise(const Instruction& instruction) {
  static constexpr Forms<Handler> kPlain[2][3] = {
      {kForms<Plain<1, false>>, kForms<Plain<2, false>>, kForms<Plain<3, false>>},
      {kForms<Plain<1, true>>, kForms<Plain<2, true>>, kForms<Plain<3, true>>}};
  const std::array<Type, 4>& types = instruction.opcode->semantics.sources;
  const size_t count = std::ranges::count_if(types, [](Type type) { return type > Type::kMask; });
  const bool is_plain =
      std::ranges::none_of(std::span(instruction.sources).first(count), &Operand::is_modified) &&
      !instruction.destination.is_modified() && !instruction.swizzle.is_used &&
      !instruction.clamp && instruction.output_scale == 0 &&
      !instruction.opcode->has(kFlushesDenormals);
  return (is_plain ? kPlain[instruction.opcode->semantics.writes_mask][count - 1] : kForms<General>)
      .best();
}

void copy_lanes(const Lanes& from, Lanes& to, u64 lanes) { kForms<Copy>.best()(from, to, lanes); }

}  // namespace tenure::sim::gfx9
