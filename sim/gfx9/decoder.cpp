#include "sim/gfx9/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "sim/gfx9/lanewise.h"
#include "sim/gfx9/operand_decoder.h"

namespace tenure::sim::gfx9 {
namespace {

/// In the order of Family.
constexpr std::string_view kFamilyNames[] = {"SOP2", "SOPK",    "SOP1",   "SOPC", "SOPP",  "SMEM",
                                             "VOP2", "VOP1",    "VOPC",   "VOP3", "VOP3P", "DS",
                                             "FLAT", "SCRATCH", "GLOBAL", "MUBUF"};

void fail_as_unknown(Wave& wave, const Instruction& instruction);

constexpr Opcode kUnknown = {.name = "(unknown)", .semantics = {fail_as_unknown}};

/// Reads one instruction's fields. Each method is an encoding, and returns whether all was known.
class Decoder {
 public:
  Decoder(u32 first, u32 second, Processor processor, Instruction& out)
      : first_(first), second_(second), processor_(processor), operands_(second), out_(out) {}

  bool decode() {
    const bool is_known = decode_fields();
    if (operands_.used_literal()) {
      if (out_.size == 8)
        return false;
      out_.size = 8;
    }
    if (!is_known || !operands_.is_valid())
      return false;
    choose_handlers();
    return true;
  }

  /// After decode() has failed, what it was that it did not know.
  std::string name() const {
    if (!selected_)
      return "an encoding";
    if (out_.opcode != nullptr)
      return fmt::format("this form of {}", out_.opcode->name);
    return fmt::format("{} opcode {}", kFamilyNames[static_cast<int>(selected_->first)],
                       selected_->second);
  }

 private:
  static constexpr unsigned kSdwa = 249;
  static constexpr unsigned kDpp = 250;
  static constexpr unsigned kNoBase = 0x7f;

  void choose_handlers() {
    const Semantics& semantics = out_.opcode->semantics;
    const auto* const mask = std::ranges::find(semantics.sources, Type::kMask);
    if (mask != semantics.sources.end())
      out_.mask_source = out_.sources[mask - semantics.sources.begin()];
    else if (selected_->first == Family::kVopc)
      out_.mask_source = Operand::of(out_.opcode->number % 16);
    out_.compute = (out_.clamp ? semantics.compute_clamped : semantics.compute).best();
    out_.execute =
        semantics.execute == execute_lanewise ? choose_lanewise(out_) : semantics.execute;
  }

  bool decode_fields() {
    if (!bit(first_, 31))
      return vector_short();
    if (!bit(first_, 30))
      return scalar();
    out_.size = 8;
    switch (first_ >> 26) {
      case 0b110000: return scalar_memory();
      case 0b110100: return field(first_, 23, 3) == 0b111 ? vop3p() : vop3();
      case 0b110110: return data_share();
      case 0b110111: return flat();
      case 0b111000: return buffer();
      default: return false;
    }
  }

  bool select(Family family, unsigned number) {
    selected_ = {family, number};
    out_.opcode = OpcodeTable::get().find(processor_, family, number);
    return out_.opcode != nullptr;
  }

  bool has(Trait trait) const { return out_.opcode->has(trait); }
  Type type(int source) const { return out_.opcode->semantics.sources[source]; }

  void set_source(int source, unsigned code) {
    if (type(source) != Type::kNone)
      out_.sources[source] = operands_.decode(code, type(source));
  }

  bool scalar() {
    out_.destination = Operand::scalar(field(first_, 16, 7));
    switch (first_ >> 23) {
      case 0b101111101:
        if (!select(Family::kSop1, field(first_, 8, 8)))
          return false;
        set_source(0, field(first_, 0, 8));
        out_.sources[1] = out_.destination;
        return true;
      case 0b101111110: return scalar_binary(Family::kSopc, field(first_, 16, 7));
      case 0b101111111:
        out_.immediate = sign_extend(first_, 16);
        return select(Family::kSopp, field(first_, 16, 7));
      default:
        return first_ >> 28 == 0b1011 ? sopk() : scalar_binary(Family::kSop2, field(first_, 23, 7));
    }
  }

  bool scalar_binary(Family family, unsigned number) {
    if (!select(family, number))
      return false;
    set_source(0, field(first_, 0, 8));
    set_source(1, field(first_, 8, 8));
    out_.immediate = field(first_, 8, 8);
    return true;
  }

  bool sopk() {
    if (!select(Family::kSopk, field(first_, 23, 5)))
      return false;
    out_.immediate = sign_extend(first_, 16);
    out_.sources[0] = has(kLiteralLast) ? operands_.literal(Type::kU32) : out_.destination;
    out_.sources[1] = Operand::of(type(1) == Type::kU32 ? field(first_, 0, 16) : out_.immediate);
    return true;
  }

  bool scalar_memory() {
    out_.destination = Operand::scalar(field(first_, 6, 7));
    out_.sources[kBase] = Operand::scalar(2 * field(first_, 0, 6));
    const bool has_immediate = bit(first_, 17);
    if (has_immediate)
      out_.immediate = sign_extend(second_, 21);
    if (bit(first_, 14))
      out_.sources[kSecondData] = Operand::scalar(second_ >> 25);
    else if (!has_immediate)
      out_.sources[kSecondData] = Operand::scalar(field(second_, 0, 7));
    return select(Family::kSmem, field(first_, 18, 8));
  }

  /// VOP1, VOP2 and VOPC.
  bool vector_short() {
    const unsigned source0 = field(first_, 0, 9);
    if (source0 == kSdwa || source0 == kDpp)
      out_.size = 8;

    const unsigned number = field(first_, 25, 6);
    const bool is_compare = number == 0x3e;
    if (!(number == 0x3f ? select(Family::kVop1, field(first_, 9, 8))
          : is_compare   ? select(Family::kVopc, field(first_, 17, 8))
                         : select(Family::kVop2, number)))
      return false;

    out_.mask_destination = Operand::scalar(kVcc);
    out_.sources[1] = Operand::vector(field(first_, 9, 8));
    out_.sources[2] = Operand::scalar(kVcc);
    if (source0 == kSdwa)
      return sdwa(is_compare) && set_vector_destination(field(first_, 17, 8));
    if (source0 == kDpp)
      dpp();
    else
      set_source(0, source0);

    if (has(kLiteralFactor)) {
      out_.sources[2] = out_.sources[1];
      out_.sources[1] = operands_.literal(type(1));
    } else if (has(kLiteralLast)) {
      out_.sources[2] = operands_.literal(type(2));
    }
    return set_vector_destination(field(first_, 17, 8));
  }

  /// Also applies the traits that tie sources to the destination, and checks the modifiers.
  bool set_vector_destination(unsigned index) {
    out_.destination.kind = has(kScalarResult) ? Operand::Kind::kScalar : Operand::Kind::kVector;
    out_.destination.index = has(kWritesAccumulator) ? index + kFirstAccumulator : index;
    if (has(kAccumulates))
      out_.sources[2] = Operand::vector(index);
    if (has(kReadsAccumulator))
      out_.sources[0].index += kFirstAccumulator;

    const Type result = out_.opcode->semantics.result;
    if (out_.clamp && result != Type::kNone && !is_float(result) && !has(kSaturates))
      return false;
    if (has(kReadsAccumulator) && out_.sources[0].kind != Operand::Kind::kVector)
      return false;
    return !has(kScalarResult) || index <= kExec + 1;
  }

  bool sdwa(bool is_compare) {
    const unsigned registers[] = {field(second_, 0, 8), field(first_, 9, 8)};
    for (int i = 0; i < 2; ++i) {
      const u32 fields = second_ >> (16 + 8 * i);
      set_source(i, bit(fields, 7) ? registers[i] : registers[i] + 256);
      Operand& source = out_.sources[i];
      source.select = static_cast<Select>(field(fields, 0, 3));
      source.sign_extend = bit(fields, 3);
      source.negate = bit(fields, 4);
      source.absolute = bit(fields, 5);
      if (source.select > Select::kDword)
        return false;
    }
    if (is_compare) {
      if (bit(second_, 15))
        out_.mask_destination = Operand::scalar(field(second_, 8, 7));
      return true;
    }
    out_.destination.select = static_cast<Select>(field(second_, 8, 3));
    out_.unused = static_cast<Unused>(field(second_, 11, 2));
    out_.clamp = bit(second_, 13);
    out_.output_scale = field(second_, 14, 2);
    return out_.destination.select <= Select::kDword && out_.unused <= Unused::kPreserve;
  }

  void dpp() {
    out_.sources[0] = Operand::vector(field(second_, 0, 8));
    for (int i = 0; i < 2; ++i) {
      out_.sources[i].negate = bit(second_, 20 + 2 * i);
      out_.sources[i].absolute = bit(second_, 21 + 2 * i);
    }
    out_.swizzle = {.is_used = true,
                    .zero_out_of_range = bit(second_, 19),
                    .row_mask = static_cast<uint8_t>(field(second_, 28, 4)),
                    .bank_mask = static_cast<uint8_t>(field(second_, 24, 4)),
                    .control = static_cast<u16>(field(second_, 8, 9))};
  }

  bool vop3() {
    const unsigned number = field(first_, 16, 10);
    if (!(number < 256   ? select(Family::kVopc, number)
          : number < 320 ? select(Family::kVop2, number - 256)
          : number < 448 ? select(Family::kVop1, number - 320)
                         : select(Family::kVop3, number)))
      return false;

    // With a second result, that register takes the place of the ABS and OP_SEL fields.
    const Semantics& semantics = out_.opcode->semantics;
    const bool has_two_results = semantics.writes_mask && semantics.result != Type::kNone;
    out_.mask_destination = Operand::scalar(field(first_, has_two_results ? 8 : 0, 7));
    for (int i = 0; i < 3; ++i) {
      set_source(i, field(second_, 9 * i, 9));
      out_.sources[i].absolute = !has_two_results && bit(first_, 8 + i);
      out_.sources[i].negate = bit(second_, 29 + i);
      if (has(kSelectsHalves) && bit(first_, 11 + i))
        out_.sources[i].select = Select::kWord1;
    }
    out_.sources[3] = Operand::scalar(kVcc);
    if (has(kSelectsHalves) && is_16_bit(semantics.result)) {
      out_.destination.select = bit(first_, 14) ? Select::kWord1 : Select::kWord0;
      out_.unused = Unused::kPreserve;
    }
    out_.clamp = bit(first_, 15);
    out_.output_scale = field(second_, 27, 2);
    return set_vector_destination(field(first_, 0, 8));
  }

  bool vop3p() {
    if (!select(Family::kVop3p, field(first_, 16, 7)))
      return false;
    for (int i = 0; i < 3; ++i)
      set_source(i, field(second_, 9 * i, 9));
    out_.packed.select_low = field(first_, 11, 3);
    out_.packed.select_high = field(second_, 27, 2) | field(first_, 14, 1) << 2;
    out_.packed.negate_low = field(second_, 29, 3);
    out_.packed.negate_high = field(first_, 8, 3);
    out_.clamp = bit(first_, 15);
    return set_vector_destination(field(first_, 0, 8));
  }

  /// From gfx90a, a bit makes a memory instruction's data registers accumulation registers.
  Operand data_register(unsigned first_bit, bool accumulator_bit) const {
    const bool is_accumulator = accumulator_bit && processor_ >= Processor::kGfx90a;
    return Operand::vector(field(second_, first_bit, 8) + (is_accumulator ? kFirstAccumulator : 0));
  }

  bool data_share() {
    out_.immediate = field(first_, 0, 16);
    out_.sources[kAddress] = Operand::vector(field(second_, 0, 8));
    out_.sources[kData] = data_register(8, bit(first_, 25));
    out_.sources[kSecondData] = data_register(16, bit(first_, 25));
    out_.destination = data_register(24, bit(first_, 25));
    out_.returns_old_value = bit(first_, 22);  // A bit of the opcode.
    const bool is_global_data_share = bit(first_, 16);
    return select(Family::kDs, field(first_, 17, 8)) && !is_global_data_share;
  }

  /// The first bit is GLC, and a store's says nothing. On gfx942 the two are the scope, SC0 and
  /// SC1.
  void set_coherence(bool first_bit, bool second_bit, unsigned number) {
    const bool is_store = number / 8 == 3;
    out_.is_coherent =
        processor_ == Processor::kGfx942 ? first_bit || second_bit : first_bit && !is_store;
  }

  bool flat() {
    constexpr Family kSegments[] = {Family::kFlat, Family::kScratch, Family::kGlobal};
    const unsigned segment = field(first_, 14, 2);
    out_.immediate = segment == 0 ? field(first_, 0, 12) : sign_extend(first_, 13);
    out_.sources[kAddress] = Operand::vector(field(second_, 0, 8));
    out_.sources[kData] = data_register(8, bit(second_, 23));
    if (segment != 0 && field(second_, 16, 7) != kNoBase)
      out_.sources[kBase] = Operand::scalar(field(second_, 16, 7));
    out_.destination = data_register(24, bit(second_, 23));
    out_.returns_old_value = bit(first_, 16);
    set_coherence(bit(first_, 16), bit(first_, 25), field(first_, 18, 7));
    // On gfx942, the bit says that a scratch address has a part in each lane.
    const bool has_lane_bit = processor_ == Processor::kGfx942 && segment == 1;
    out_.has_buffer_offset =
        segment == 1 && (has_lane_bit ? bit(first_, 13) : field(second_, 16, 7) == kNoBase);
    const bool loads_into_lds = bit(first_, 13) && !has_lane_bit;
    return segment < 3 && select(kSegments[segment], field(first_, 18, 7)) && !loads_into_lds;
  }

  bool buffer() {
    out_.immediate = field(first_, 0, 12);
    out_.has_buffer_offset = bit(first_, 12);
    out_.has_buffer_index = bit(first_, 13);
    out_.returns_old_value = bit(first_, 14);
    out_.sources[kAddress] = Operand::vector(field(second_, 0, 8));
    out_.destination = out_.sources[kData] = data_register(8, bit(second_, 23));
    out_.sources[kBase] = Operand::scalar(4 * field(second_, 16, 5));
    out_.sources[kSecondData] = operands_.decode(second_ >> 24, Type::kU32);
    set_coherence(bit(first_, 14), bit(first_, 15), field(first_, 18, 7));
    const bool loads_into_lds = bit(first_, 16);
    return select(Family::kBuffer, field(first_, 18, 7)) && !loads_into_lds;
  }

  u32 first_;
  u32 second_;
  Processor processor_;
  OperandDecoder operands_;
  Instruction& out_;
  std::optional<std::pair<Family, unsigned>> selected_;
};

void fail_as_unknown(Wave& wave, const Instruction& instruction) {
  Instruction again;
  const auto [first, second] = instruction.words;
  Decoder decoder(first, second, wave.code->processor(), again);
  if (decoder.decode())
    return wave.fail("a wave ran past the end of its code");
  wave.fail(fmt::format("the software GPU lacks {} ({:08X} in llvm-objdump's listing)",
                        decoder.name(), first));
}

}  // namespace

Instruction decode(std::span<const std::byte> bytes, Processor processor) {
  u32 words[2] = {};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof words),
              reinterpret_cast<std::byte*>(words));
  Instruction instruction{.words = {words[0], words[1]}};
  if (!Decoder(words[0], words[1], processor, instruction).decode() ||
      instruction.size > bytes.size()) {
    instruction.opcode = &kUnknown;
    instruction.execute = fail_as_unknown;
  }
  return instruction;
}

bool is_implemented(const Instruction& instruction) { return instruction.opcode != &kUnknown; }

void Code::expand_constants(Instruction& instruction) {
  constexpr size_t kMostConstants = 4096;
  for (size_t i = 0; instruction.compute != nullptr && i < instruction.constant_rows.size(); ++i) {
    const Operand& source = instruction.sources[i];
    if (source.kind != Operand::Kind::kConstant || constant_rows_.size() == kMostConstants)
      continue;
    const auto [entry, is_new] = constant_rows_.try_emplace(source.constant);
    if (is_new) {
      entry->second[0].fill(source.constant);
      entry->second[1].fill(source.constant >> 32);
    }
    instruction.constant_rows[i] = entry->second.data();
  }
}

Code::Code(std::span<const std::byte> bytes, uint64_t address, Processor processor)
    : address_(address), processor_(processor), starts_(bytes.size() / 4, kInside) {
  instructions_.reserve(starts_.size() + 1);
  size_t offset = 0;
  while (offset + 4 <= bytes.size()) {
    starts_[offset / 4] = instructions_.size();
    Instruction& instruction = instructions_.emplace_back(decode(bytes.subspan(offset), processor));
    instruction.offset = offset;
    offset += instruction.size;
    expand_constants(instruction);
  }
  instructions_.push_back(
      {.opcode = &kUnknown, .execute = fail_as_unknown, .offset = static_cast<uint32_t>(offset)});
  mark_ends_of_runs();
}

/// So that an instruction is always reported in the same Run, whichever way a wave has come.
void Code::mark_ends_of_runs() {
  const auto is_exec = [](const Operand& operand) {
    return operand.kind == Operand::Kind::kScalar && operand.index / 2 == kExec / 2;
  };
  for (Instruction& instruction : instructions_) {
    const std::string_view name = instruction.opcode->name;
    const bool is_branch = name == "s_branch" || name.starts_with("s_cbranch");
    instruction.ends_run |= is_branch || name.ends_with("exec_b64") ||
                            instruction.opcode->has(kWritesExec) ||
                            is_exec(instruction.destination);
    if (!is_branch)
      continue;
    const Instruction* const target =
        at(address_of(instruction) + instruction.size + int64_t{instruction.immediate} * 4);
    if (target != nullptr && target != instructions_.data())
      instructions_[target - 1 - instructions_.data()].ends_run = true;
  }
}

}  // namespace tenure::sim::gfx9
