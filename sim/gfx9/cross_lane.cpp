// Opcodes that move values between lanes, or depend on the lane's number.

#include "sim/gfx9/cross_lane.h"

#include <utility>

#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {
namespace {

void read_first_lane(Wave& wave, const Instruction& instruction) {
  const int lane = wave.first_lane();
  wave.set_scalar(instruction.destination.index, wave.read_lane(instruction.sources[0], lane));
}

// These two ignore EXEC.
void read_lane(Wave& wave, const Instruction& instruction) {
  const int lane = wave.read<u32>(instruction.sources[1]) % kLanes;
  wave.set_scalar(instruction.destination.index, wave.read_lane(instruction.sources[0], lane));
}
void write_lane(Wave& wave, const Instruction& instruction) {
  const int lane = wave.read<u32>(instruction.sources[1]) % kLanes;
  wave.vectors[instruction.destination.index][lane] = wave.read<u32>(instruction.sources[0]);
}

/// Counts the bits of half a mask that belong to lower lanes.
template <unsigned kFirstLane>
struct CountLowerLanes {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    const Lanes& masks = *source_rows<Host>(wave, instruction, 0, false);
    const Lanes& counts = *source_rows<Host>(wave, instruction, 1, false);
    Lanes& result = wave.vectors[instruction.destination.index];
    // With all ones, this is how a thread finds its lane.
    if (const Operand& mask = instruction.sources[0];
        mask.kind == Operand::Kind::kConstant && static_cast<u32>(mask.constant) == ~0U)
      return Host::assign(result, wave.exec(), [&](size_t lane) {
        return std::min(std::max(kLaneNumbers<u32, kLanes>[lane], kFirstLane) - kFirstLane, 32U) +
               counts[lane];
      });
    Portable::assign(result, wave.exec(), [&](size_t lane) {
      return std::popcount(masks[lane] & static_cast<u32>(((u64{1} << lane) - 1) >> kFirstLane)) +
             counts[lane];
    });
  }
};

void swap_registers(Wave& wave, const Instruction& instruction) {
  for (const int lane : ActiveLanes(wave.exec()))
    std::swap(wave.vectors[instruction.destination.index][lane],
              wave.vectors[instruction.sources[0].index][lane]);
}

/// Each active lane reads the lane that `choose` names. An inactive one gives zero.
template <class F>
void pull(Wave& wave, const Instruction& instruction, F choose) {
  Lanes result;
  for (const int lane : ActiveLanes(wave.exec())) {
    const int other = choose(lane);
    result[lane] =
        bit(wave.exec(), other) ? wave.read_lane(instruction.sources[kAddress], other) : 0;
  }
  copy_lanes(result, wave.vectors[instruction.destination.index], wave.exec());
}

int addressed_lane(const Wave& wave, const Instruction& instruction, int lane) {
  return (wave.read_lane(instruction.sources[kAddress], lane) + instruction.immediate) / 4 % kLanes;
}

/// Each active lane reads the lane that it addresses. An inactive one gives zero.
struct PermuteBackward {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    const u64 lanes = wave.exec();
    const Lanes& addresses = wave.vectors[instruction.sources[kAddress].index];
    const Lanes& data = wave.vectors[instruction.sources[kData].index];
    const u32 offset = instruction.immediate;
    Lanes offers;
    Lanes sources;
    Lanes results = {};
    Host::copy(&offers, data);
    Host::assign(offers, ~lanes, [](size_t) { return 0; });
    Host::overwrite(sources, lanes,
                    [&](size_t lane) { return (addresses[lane] + offset) / 4 % kLanes; });
    Host::permute(results, offers, sources, lanes);
    Host::assign(wave.vectors[instruction.destination.index], lanes,
                 [&](size_t lane) { return results[lane]; });
  }
};

void permute_forward(Wave& wave, const Instruction& instruction) {
  Lanes result = {};
  for (const int lane : ActiveLanes(wave.exec()))
    result[addressed_lane(wave, instruction, lane)] =
        wave.read_lane(instruction.sources[kData], lane);
  copy_lanes(result, wave.vectors[instruction.destination.index], wave.exec());
}

int lane_in_quad(unsigned control, int lane) {
  return (lane & ~3) | static_cast<int>(field(control, lane % 4 * 2, 2));
}

void swizzle(Wave& wave, const Instruction& instruction) {
  const u32 control = instruction.immediate;
  if (control >= 0xc000)
    return wave.fail("the software GPU lacks the rotate and FFT modes of ds_swizzle_b32");
  pull(wave, instruction, [&](int lane) -> int {
    if (bit(control, 15))
      return lane_in_quad(control, lane);
    return (lane & 32) |
           (((lane & field(control, 0, 5)) | field(control, 5, 5)) ^ field(control, 10, 5));
  });
}

constexpr Semantics of_words(Handler handler, int sources) {
  return {handler, Type::kU32, false, {Type::kU32, sources == 2 ? Type::kU32 : Type::kNone}};
}

constexpr Opcode kCrossLaneVop1[] = {
    {2, "v_readfirstlane_b32", of_words(read_first_lane, 1), kScalarResult},
    {81, "v_swap_b32", of_words(swap_registers, 1)},
};

constexpr Opcode kCrossLaneVop3[] = {
    {649, "v_readlane_b32", of_words(read_lane, 2), kScalarResult},
    {650, "v_writelane_b32", of_words(write_lane, 2)},
    {652, "v_mbcnt_lo_u32_b32", of_words(execute_best<CountLowerLanes<0>>, 2)},
    {653, "v_mbcnt_hi_u32_b32", of_words(execute_best<CountLowerLanes<32>>, 2)},
};

constexpr Opcode kDs[] = {
    {61, "ds_swizzle_b32", {swizzle}},
    {62, "ds_permute_b32", {permute_forward}},
    {63, "ds_bpermute_b32", {execute_best<PermuteBackward>}},
};

}  // namespace

std::optional<int> swizzled_lane(unsigned control, int lane) {
  const int row = lane & ~15;
  const int count = static_cast<int>(control % 16);
  const auto within = [](int other, int first, int lanes) {
    return other >= first && other < first + lanes ? std::optional(other) : std::nullopt;
  };
  if (control < 0x100)
    return lane_in_quad(control, lane);
  switch (control & ~15U) {
    case 0x100: return within(lane + count, row, 16);  // row_shl
    case 0x110: return within(lane - count, row, 16);  // row_shr
    case 0x120: return row | ((lane - count) & 15);    // row_ror
    case 0x150: return row | count;                    // row_newbcast
    default: break;
  }
  switch (control) {
    case 0x130: return within(lane + 1, 0, kLanes);                    // wave_shl
    case 0x134: return (lane + 1) % kLanes;                            // wave_rol
    case 0x138: return within(lane - 1, 0, kLanes);                    // wave_shr
    case 0x13c: return (lane + kLanes - 1) % kLanes;                   // wave_ror
    case 0x140: return lane ^ 15;                                      // row_mirror
    case 0x141: return lane ^ 7;                                       // row_half_mirror
    case 0x142: return within(row - 1, 0, kLanes);                     // row_bcast:15
    case 0x143: return lane >= 32 ? std::optional(31) : std::nullopt;  // row_bcast:31
    default: return std::nullopt;
  }
}

void add_cross_lane(OpcodeTable& table) {
  table.add(Family::kVop1, kCrossLaneVop1);
  table.add(Family::kVop3, kCrossLaneVop3);
  table.add(Family::kDs, kDs);
}

}  // namespace tenure::sim::gfx9
