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
void count_lower_lanes(Wave& wave, const Instruction& instruction) {
  for (const int lane : ActiveLanes(wave.exec())) {
    const auto lower = static_cast<u32>(((u64{1} << lane) - 1) >> kFirstLane);
    wave.vectors[instruction.destination.index][lane] =
        std::popcount(wave.read_lane(instruction.sources[0], lane) & lower) +
        wave.read_lane(instruction.sources[1], lane);
  }
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  for (const int lane : ActiveLanes(wave.exec()))
    std::swap(wave.vectors[instruction.destination.index][lane],
              wave.vectors[instruction.sources[0].index][lane]);
}

/// Each active lane reads `source` in the lane that `choose` names. An inactive one gives zero.
template <class F>
void pull(Wave& wave, const Instruction& instruction, MemorySource source, F choose) {
  Lanes result;
  for (const int lane : ActiveLanes(wave.exec())) {
    const int other = choose(lane);
    result[lane] = bit(wave.exec(), other) ? wave.read_lane(instruction.sources[source], other) : 0;
  }
  copy_lanes(result, wave.vectors[instruction.destination.index], wave.exec());
}

int addressed_lane(const Wave& wave, const Instruction& instruction, int lane) {
  return (wave.read_lane(instruction.sources[kAddress], lane) + instruction.immediate) / 4 % kLanes;
}

void permute_backward(Wave& wave, const Instruction& instruction) {
  pull(wave, instruction, kData, [&](int lane) { return addressed_lane(wave, instruction, lane); });
}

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
  pull(wave, instruction, kAddress, [&](int lane) -> int {
    if (bit(control, 15))
      return lane_in_quad(control, lane);
    return (lane & 32) |
           (((lane & field(control, 0, 5)) | field(control, 5, 5)) ^ field(control, 10, 5));
  });
}

constexpr Semantics of_words(Handler handler, int sources) {
  return {handler, Type::kU32, false, {Type::kU32, sources == 2 ? Type::kU32 : Type::kNone}};
}

constexpr Opcode kVop1[] = {
    {2, "v_readfirstlane_b32", of_words(read_first_lane, 1), kScalarResult},
    {81, "v_swap_b32", of_words(swap_registers, 1)},
};

constexpr Opcode kVop3[] = {
    {649, "v_readlane_b32", of_words(read_lane, 2), kScalarResult},
    {650, "v_writelane_b32", of_words(write_lane, 2)},
    {652, "v_mbcnt_lo_u32_b32", of_words(count_lower_lanes<0>, 2)},
    {653, "v_mbcnt_hi_u32_b32", of_words(count_lower_lanes<32>, 2)},
};

constexpr Opcode kDs[] = {
    {61, "ds_swizzle_b32", {swizzle}},
    {62, "ds_permute_b32", {permute_forward}},
    {63, "ds_bpermute_b32", {permute_backward}},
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
  table.add(Family::kVop1, kVop1);
  table.add(Family::kVop3, kVop3);
  table.add(Family::kDs, kDs);
}

}  // namespace tenure::sim::gfx9
