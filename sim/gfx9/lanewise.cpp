#include "sim/gfx9/lanewise.h"

#include <algorithm>
#include <cstring>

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

u32 flush_denormal(u32 bits) {
  return std::bit_cast<u32>(flush_subnormal(std::bit_cast<f32>(bits)));
}

template <class T>
void scale_and_clamp(Column<u32> column, int lane, const Instruction& instruction) {
  constexpr f32 kScales[] = {1, 2, 4, 0.5};
  T value = get<T>({column.low, column.high}, lane) * T(kScales[instruction.output_scale]);
  if (instruction.clamp)
    value = clamp_to_unit(value);
  put(column, lane, value);
}

/// Eight flags at a time: the product gathers their low bits in its top byte.
u64 pack_flags(const uint8_t* flags, int first, int end) {
  u64 mask = 0;
  for (int lane = first & ~7; lane < end; lane += 8) {
    u64 eight = 0;
    std::memcpy(&eight, flags + lane, 8);
    mask |= (eight * 0x0102'0408'1020'4080 >> 56) << lane;
  }
  return mask;
}

void write_mask(Wave& wave, const Instruction& instruction, u64 mask) {
  wave.set_scalar(instruction.mask_destination.index, mask);
  if (instruction.opcode->has(kWritesExec))
    wave.set_scalar(kExec, mask);
}

}  // namespace

void execute_without_lanes(Wave& wave, const Instruction& instruction) {
  if (instruction.opcode->semantics.writes_mask)
    write_mask(wave, instruction, 0);
}

LaneOperands::LaneOperands(Wave& wave, const Instruction& instruction)
    : wave_(wave), instruction_(instruction), active_(wave.exec()) {
  first = std::countr_zero(active_);
  end = kLanes - std::countl_zero(active_);

  const Semantics& semantics = instruction.opcode->semantics;
  for (int i = 0; i < 4 && semantics.sources[i] != Type::kNone; ++i) {
    gather(i, semantics.sources[i]);
    if (i == 0 && instruction.swizzle.is_used) [[unlikely]]
      swizzle_first_source();
    if (instruction.sources[i].is_modified() || flushes(semantics.sources[i])) [[unlikely]]
      modify_source(i, semantics.sources[i]);
  }
  if (semantics.writes_mask)
    std::memset(flags, 0, sizeof flags);

  const u64 from_first = active_ >> first;
  const bool has_no_gaps = (from_first & (from_first + 1)) == 0;
  writes_in_place_ = has_no_gaps && instruction.destination.select == Select::kDword &&
                     !instruction.swizzle.is_used;
  Lanes* rows = result_copy_;
  if (writes_in_place_)
    rows = &wave.vectors[register_index(instruction.destination, kDestinationPosition)];
  result = {rows[0].data(), rows[1].data()};
}

unsigned LaneOperands::register_index(const Operand& operand, unsigned position) const {
  if (wave_.indexes_registers && bit(wave_.scalars[kM0], 12 + position)) [[unlikely]]
    return (operand.index + field(wave_.scalars[kM0], 0, 8)) % kFirstSpareRegister;
  return operand.index;
}

bool LaneOperands::flushes(Type type) const {
  return type == Type::kF32 &&
         (!wave_.keeps_f32_denormals() || instruction_.opcode->has(kFlushesDenormals));
}

inline void LaneOperands::gather(int source, Type type) {
  const Operand& operand = instruction_.sources[source];
  if (operand.kind == Operand::Kind::kVector) {
    const Lanes* rows = &wave_.vectors[register_index(operand, source)];
    sources[source] = {rows[0].data(), rows[1].data()};
    return;
  }
  auto& [low, high] = source_copies_[source];
  sources[source] = {low.data(), high.data()};
  const u64 value = wave_.read<u64>(operand);
  const int stop = end;
  if (type == Type::kMask) {
    for (int lane = first; lane < stop; ++lane)
      low[lane] = bit(value, lane);
    return;
  }
  std::fill(low.begin() + first, low.begin() + stop, static_cast<u32>(value));
  if (is_64_bit(type))
    std::fill(high.begin() + first, high.begin() + stop, static_cast<u32>(value >> 32));
}

void LaneOperands::swizzle_first_source() {
  const LaneSwizzle& swizzle = instruction_.swizzle;
  auto& [low, high] = source_copies_[0];
  const u64 readable = active_;
  for (int lane = first; lane < end; ++lane) {
    const std::optional<int> other = swizzled_lane(swizzle.control, lane);
    const bool is_valid = other && bit(readable, *other);
    low[lane] = is_valid ? sources[0].low[*other] : 0;
    high[lane] = is_valid ? sources[0].high[*other] : 0;
    if (!bit(swizzle.row_mask, lane / 16) || !bit(swizzle.bank_mask, lane / 4 % 4) ||
        (!is_valid && !swizzle.zero_out_of_range))
      active_ &= ~(u64{1} << lane);
  }
  sources[0] = {low.data(), high.data()};
}

void LaneOperands::modify_source(int source, Type type) {
  const Operand& operand = instruction_.sources[source];
  // Only the word that holds the sign changes.
  const u32*& words = is_64_bit(type) ? sources[source].high : sources[source].low;
  Lanes& copy = source_copies_[source][is_64_bit(type) ? 1 : 0];
  const u32 sign = is_16_bit(type) ? 0x8000 : 0x8000'0000;
  const u32 kept = operand.absolute ? ~sign : ~0U;
  const u32 flipped = operand.negate ? sign : 0;
  const bool flush = flushes(type);
  for (int lane = first; lane < end; ++lane) {
    u32 word = words[lane];
    if (operand.select != Select::kDword) {
      const Part part = part_of(operand.select);
      word = field(word, part.first, part.width);
      if (operand.sign_extend)
        word = sign_extend(word, part.width);
    }
    copy[lane] = ((flush ? flush_denormal(word) : word) & kept) ^ flipped;
  }
  words = copy.data();
}

void LaneOperands::modify_result(Type type) {
  for (int lane = first; lane < end; ++lane) {
    if (type == Type::kF16)
      scale_and_clamp<f16>(result, lane, instruction_);
    else if (type == Type::kF32)
      scale_and_clamp<f32>(result, lane, instruction_);
    else if (type == Type::kF64)
      scale_and_clamp<f64>(result, lane, instruction_);
  }
}

void LaneOperands::commit() {
  const Semantics& semantics = instruction_.opcode->semantics;
  if (semantics.writes_mask)
    write_mask(wave_, instruction_, pack_flags(flags, first, end) & active_);
  if (semantics.result == Type::kNone)
    return;

  if (instruction_.clamp || instruction_.output_scale != 0) [[unlikely]]
    modify_result(semantics.result);
  if (flushes(semantics.result)) [[unlikely]]
    std::transform(result.low + first, result.low + end, result.low + first, flush_denormal);
  if (writes_in_place_)
    return;

  Lanes* rows = &wave_.vectors[register_index(instruction_.destination, kDestinationPosition)];
  if (instruction_.destination.select != Select::kDword) {
    const Part part = part_of(instruction_.destination.select);
    const u32 mask = ((1U << part.width) - 1) << part.first;
    for (const int lane : ActiveLanes(active_)) {
      u32& word = result.low[lane];
      if (instruction_.unused == Unused::kSignExtend)
        word = sign_extend(word, part.width) << part.first;
      else
        word = word << part.first & mask;
      if (instruction_.unused == Unused::kPreserve)
        word |= rows[0][lane] & ~mask;
    }
  }
  copy_lanes(result_copy_[0], rows[0], active_);
  if (is_64_bit(semantics.result))
    copy_lanes(result_copy_[1], rows[1], active_);
}

}  // namespace tenure::sim::gfx9
