// SMEM, DS, FLAT, GLOBAL, SCRATCH and MUBUF: how each forms its addresses, and their opcodes.

#include <fmt/core.h>

#include <optional>

#include "sim/gfx9/lane_memory.h"
#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {
namespace {

using Half = Transfer::Half;

/// Fills in the addresses of an instruction's active lanes. False if the wave has faulted.
using Addressing = bool (*)(Wave&, const Instruction&, LaneAddresses&);

/// The start, in each lane's private memory, of a scratch address that is given for a whole wave.
std::optional<u32> private_base(Wave& wave, u64 wave_address) {
  const u64 offset = wave_address - wave.scratch.address;
  if (offset % (4 * kLanes) == 0 && offset / kLanes <= UINT32_MAX) [[likely]]
    return offset / kLanes;
  wave.stop({Fault::Kind::kAperture,
             {FindingKind::kOutOfBounds,
              fmt::format("scratch address {:#x} does not belong to this wave", wave_address)}});
  return std::nullopt;
}

const Lanes* address_rows(const Wave& wave, const Instruction& instruction) {
  return &wave.vectors[instruction.sources[kAddress].index];
}

bool flat_addresses(Wave& wave, const Instruction& instruction, LaneAddresses& addresses) {
  addresses.base = instruction.immediate;
  addresses.low = address_rows(wave, instruction);
  addresses.high = addresses.low + 1;
  addresses.reaches_scratch = wave.scalar<u64>(kFlatScratch) == wave.scratch.address;
  return true;
}

bool global_addresses(Wave& wave, const Instruction& instruction, LaneAddresses& addresses) {
  const Operand& base = instruction.sources[kBase];
  addresses.base = wave.read<u64>(base) + instruction.immediate;
  addresses.low = address_rows(wave, instruction);
  if (base.kind != Operand::Kind::kScalar)
    addresses.high = addresses.low + 1;
  addresses.has_apertures = false;
  return true;
}

/// `words` counts only if the instruction has an offset in each lane.
bool private_addresses(Wave& wave, const Instruction& instruction, u64 wave_address,
                       const Lanes* words, LaneAddresses& addresses) {
  const std::optional<u32> start = private_base(wave, wave_address);
  addresses.base = private_address(0);
  addresses.offset += start.value_or(0) + instruction.immediate;
  if (instruction.has_buffer_offset)
    addresses.low = words;
  return start.has_value();
}

bool scratch_addresses(Wave& wave, const Instruction& instruction, LaneAddresses& addresses) {
  addresses.offset = wave.read<u32>(instruction.sources[kBase]);
  return private_addresses(wave, instruction, wave.scalar<u64>(kFlatScratch),
                           address_rows(wave, instruction), addresses);
}

/// A swizzled descriptor is taken to be the scratch descriptor. With any other, lanes that are out
/// of range read zero and write nothing.
bool buffer_addresses(Wave& wave, const Instruction& instruction, LaneAddresses& addresses) {
  const u32* descriptor = &wave.scalars[instruction.sources[kBase].index];
  const u64 base = (u64{field(descriptor[1], 0, 16)} << 32 | descriptor[0]) +
                   wave.read<u32>(instruction.sources[kSecondData]);
  const Lanes* const rows = address_rows(wave, instruction);
  const Lanes& offsets = rows[instruction.has_buffer_index];
  if (bit(descriptor[1], 31))
    return private_addresses(wave, instruction, base, &offsets, addresses);

  Lanes* const pairs = &wave.vectors[kFirstOperandCopy];
  const u64 stride = field(descriptor[1], 16, 14);
  put_lanes<Portable>(pairs, wave.exec(), [&](unsigned lane) {
    const u32 index = instruction.has_buffer_index ? rows[0][lane] : 0;
    const u32 offset = instruction.immediate + (instruction.has_buffer_offset ? offsets[lane] : 0);
    if ((stride == 0 ? offset : index) >= descriptor[2])
      addresses.lanes &= ~(u64{1} << lane);
    return index * stride + offset;
  });
  addresses = {addresses.lanes, base, pairs, pairs + 1, 0, /*has_apertures=*/false};
  return true;
}

bool ds_addresses(Wave& wave, const Instruction& instruction, LaneAddresses& addresses) {
  addresses.base = shared_address(0);
  addresses.low = address_rows(wave, instruction);
  addresses.offset = instruction.immediate;
  return true;
}

template <Addressing kAddressing>
void load(Wave& wave, const Instruction& instruction) {
  const Transfer transfer = instruction.opcode->transfer;
  LaneAddresses addresses{wave.exec()};
  if (!kAddressing(wave, instruction, addresses))
    return;
  load_lanes(wave, addresses, transfer, instruction.destination.index);
  for (const int lane : ActiveLanes(wave.exec() & ~addresses.lanes))
    for (int i = 0; i * 4 < transfer.bytes; ++i)
      wave.vectors[instruction.destination.index + i][lane] = 0;
}

template <Addressing kAddressing>
void store(Wave& wave, const Instruction& instruction) {
  LaneAddresses addresses{wave.exec()};
  if (kAddressing(wave, instruction, addresses))
    store_lanes(wave, addresses, instruction.opcode->transfer, instruction.sources[kData].index);
}

template <Addressing kAddressing>
void update(Wave& wave, const Instruction& instruction) {
  const Transfer transfer = instruction.opcode->transfer;
  const unsigned data = instruction.sources[kData].index;
  AtomicRegisters registers{
      data, data + transfer.bytes / 4,
      instruction.returns_old_value ? instruction.destination.index : kFirstSpareRegister};
  if (kAddressing == ds_addresses) {
    registers.second_data = instruction.sources[kSecondData].index;
    if (transfer.atomic == Atomic::kCompareSwap)
      std::swap(registers.data, registers.second_data);
  }
  LaneAddresses addresses{wave.exec()};
  if (kAddressing(wave, instruction, addresses))
    update_lanes(wave, addresses, transfer, registers);
}

/// The DS opcodes with two offsets, which count elements or runs of kStride elements.
template <Access kAccess, unsigned kStride>
void access_pair(Wave& wave, const Instruction& instruction) {
  const Transfer transfer = instruction.opcode->transfer;
  // The first load may overwrite the register.
  Lanes& words = wave.vectors[kFirstOperandCopy];
  copy_lanes(*address_rows(wave, instruction), words, wave.exec());
  LaneAddresses addresses{wave.exec(), shared_address(0), &words};
  for (unsigned i = 0; i < 2 && wave.state == Wave::State::kRunning; ++i) {
    addresses.offset = field(instruction.immediate, 8 * i, 8) * kStride * transfer.bytes;
    if (kAccess == Access::kRead)
      load_lanes(wave, addresses, transfer, instruction.destination.index + i * transfer.bytes / 4);
    else
      store_lanes(wave, addresses, transfer, instruction.sources[kData + i].index);
  }
}

void load_scalar(Wave& wave, const Instruction& instruction) {
  const u64 address = wave.read<u64>(instruction.sources[kBase]) + instruction.immediate +
                      wave.read<u32>(instruction.sources[kSecondData]);
  load_scalars(wave, address & ~u64{3}, instruction.opcode->transfer.bytes / 4,
               instruction.destination.index);
}

struct Row {
  u16 number;
  std::string_view name;
  Transfer transfer;
  u16 traits = 0;
};

constexpr Transfer atomic(Atomic operation, uint8_t bytes = 4) {
  return {.bytes = bytes, .atomic = operation};
}

constexpr Row kScalarLoads[] = {
    {0, "dword", {4}},    {1, "dwordx2", {8}},   {2, "dwordx4", {16}},
    {3, "dwordx8", {32}}, {4, "dwordx16", {64}},
};

// FLAT, GLOBAL, SCRATCH and MUBUF number these alike.
constexpr Row kLoads[] = {
    {16, "ubyte", {1}},
    {17, "sbyte", {1, true}},
    {18, "ushort", {2}},
    {19, "sshort", {2, true}},
    {20, "dword", {4}},
    {21, "dwordx2", {8}},
    {22, "dwordx3", {12}},
    {23, "dwordx4", {16}},
    {32, "ubyte_d16", {1, false, Half::kLow}},
    {33, "ubyte_d16_hi", {1, false, Half::kHigh}},
    {34, "sbyte_d16", {1, true, Half::kLow}},
    {35, "sbyte_d16_hi", {1, true, Half::kHigh}},
    {36, "short_d16", {2, false, Half::kLow}},
    {37, "short_d16_hi", {2, false, Half::kHigh}},
};
constexpr Row kStores[] = {
    {24, "byte", {1}},     {25, "byte_d16_hi", {1, false, Half::kHigh}},
    {26, "short", {2}},    {27, "short_d16_hi", {2, false, Half::kHigh}},
    {28, "dword", {4}},    {29, "dwordx2", {8}},
    {30, "dwordx3", {12}}, {31, "dwordx4", {16}},
};
/// Each has a 64-bit form, 32 further on.
constexpr Row kIntegerAtomics[] = {
    {64, "swap", atomic(Atomic::kSwap)},      {65, "cmpswap", atomic(Atomic::kCompareSwap)},
    {66, "add", atomic(Atomic::kAdd)},        {67, "sub", atomic(Atomic::kSubtract)},
    {68, "smin", atomic(Atomic::kSignedMin)}, {69, "umin", atomic(Atomic::kUnsignedMin)},
    {70, "smax", atomic(Atomic::kSignedMax)}, {71, "umax", atomic(Atomic::kUnsignedMax)},
    {72, "and", atomic(Atomic::kAnd)},        {73, "or", atomic(Atomic::kOr)},
    {74, "xor", atomic(Atomic::kXor)},        {75, "inc", atomic(Atomic::kIncrement)},
    {76, "dec", atomic(Atomic::kDecrement)},
};
constexpr Row kSingleAtomics[] = {
    {77, "add_f32", atomic(Atomic::kFloatAdd), kFromGfx90a},
    {78, "pk_add_f16", atomic(Atomic::kHalvesAdd), kFromGfx90a},
    {82, "pk_add_bf16", atomic(Atomic::kBfloatsAdd), kFromGfx942},
};
constexpr Row kDoubleAtomics[] = {
    {79, "add_f64", atomic(Atomic::kFloatAdd, 8), kFromGfx90a},
    {80, "min_f64", atomic(Atomic::kFloatMin, 8), kFromGfx90a},
    {81, "max_f64", atomic(Atomic::kFloatMax, 8), kFromGfx90a},
};

constexpr Row kDsReads[] = {
    {54, "b32", {4}},
    {57, "i8", {1, true}},
    {58, "u8", {1}},
    {59, "i16", {2, true}},
    {60, "u16", {2}},
    {86, "u8_d16", {1, false, Half::kLow}},
    {87, "u8_d16_hi", {1, false, Half::kHigh}},
    {88, "i8_d16", {1, true, Half::kLow}},
    {89, "i8_d16_hi", {1, true, Half::kHigh}},
    {90, "u16_d16", {2, false, Half::kLow}},
    {91, "u16_d16_hi", {2, false, Half::kHigh}},
    {118, "b64", {8}},
    {254, "b96", {12}},
    {255, "b128", {16}},
};
constexpr Row kDsWrites[] = {
    {13, "b32", {4}},
    {30, "b8", {1}},
    {31, "b16", {2}},
    {77, "b64", {8}},
    {84, "b8_d16_hi", {1, false, Half::kHigh}},
    {85, "b16_d16_hi", {2, false, Half::kHigh}},
    {222, "b96", {12}},
    {223, "b128", {16}},
};
constexpr Opcode kDsPairs[] = {
    {14, "ds_write2_b32", {access_pair<Access::kWrite, 1>}, 0, {4}},
    {15, "ds_write2st64_b32", {access_pair<Access::kWrite, 64>}, 0, {4}},
    {55, "ds_read2_b32", {access_pair<Access::kRead, 1>}, 0, {4}},
    {56, "ds_read2st64_b32", {access_pair<Access::kRead, 64>}, 0, {4}},
    {78, "ds_write2_b64", {access_pair<Access::kWrite, 1>}, 0, {8}},
    {79, "ds_write2st64_b64", {access_pair<Access::kWrite, 64>}, 0, {8}},
    {119, "ds_read2_b64", {access_pair<Access::kRead, 1>}, 0, {8}},
    {120, "ds_read2st64_b64", {access_pair<Access::kRead, 64>}, 0, {8}},
};

/// Each has four forms: bit 5 of the number returns the old value, and bit 6 makes it 64 bits wide.
struct DsAtomic {
  u16 number;
  std::string_view name;
  char type;
  Atomic operation;
};
constexpr DsAtomic kDsAtomics[] = {
    {0, "add", 'u', Atomic::kAdd},
    {1, "sub", 'u', Atomic::kSubtract},
    {2, "rsub", 'u', Atomic::kReverseSubtract},
    {3, "inc", 'u', Atomic::kIncrement},
    {4, "dec", 'u', Atomic::kDecrement},
    {5, "min", 'i', Atomic::kSignedMin},
    {6, "max", 'i', Atomic::kSignedMax},
    {7, "min", 'u', Atomic::kUnsignedMin},
    {8, "max", 'u', Atomic::kUnsignedMax},
    {9, "and", 'b', Atomic::kAnd},
    {10, "or", 'b', Atomic::kOr},
    {11, "xor", 'b', Atomic::kXor},
    {12, "mskor", 'b', Atomic::kMaskedOr},
    {16, "cmpst", 'b', Atomic::kCompareSwap},
    {18, "min", 'f', Atomic::kFloatMin},
    {19, "max", 'f', Atomic::kFloatMax},
};
constexpr Row kIrregularDsAtomics[] = {
    {21, "add_f32", atomic(Atomic::kFloatAdd)},
    {23, "pk_add_f16", atomic(Atomic::kHalvesAdd), kFromGfx942},
    {24, "pk_add_bf16", atomic(Atomic::kBfloatsAdd), kFromGfx942},
    {183, "pk_add_rtn_f16", atomic(Atomic::kHalvesAdd), kFromGfx942},
    {184, "pk_add_rtn_bf16", atomic(Atomic::kBfloatsAdd), kFromGfx942},
    {45, "wrxchg_rtn_b32", atomic(Atomic::kSwap)},
    {53, "add_rtn_f32", atomic(Atomic::kFloatAdd)},
    {92, "add_f64", atomic(Atomic::kFloatAdd, 8), kFromGfx90a},
    {109, "wrxchg_rtn_b64", atomic(Atomic::kSwap, 8)},
    {124, "add_rtn_f64", atomic(Atomic::kFloatAdd, 8), kFromGfx90a},
};

void add_rows(OpcodeTable& table, Family family, std::string_view prefix, Handler handler,
              std::span<const Row> rows, u16 traits = 0) {
  for (const Row& row : rows)
    table.add(family, {row.number,
                       fmt::format("{}{}", prefix, row.name),
                       {handler},
                       static_cast<u16>(row.traits | traits),
                       row.transfer});
}

template <Addressing kAddressing>
void add_vector_memory(OpcodeTable& table, Family family, const std::string& prefix) {
  add_rows(table, family, prefix + "_load_", load<kAddressing>, kLoads);
  add_rows(table, family, prefix + "_store_", store<kAddressing>, kStores);
  if (family == Family::kScratch)
    return;
  const std::string stem = prefix + "_atomic_";
  add_rows(table, family, stem, update<kAddressing>, kIntegerAtomics);
  add_rows(table, family, stem, update<kAddressing>, kDoubleAtomics);
  add_rows(table, family, stem, update<kAddressing>,
           std::span(kSingleAtomics).first(family == Family::kBuffer ? 2 : 3),
           family == Family::kFlat ? kFromGfx942 : 0);
  for (const Row& row : kIntegerAtomics)
    table.add(family, {static_cast<u16>(row.number + 32),
                       fmt::format("{}{}_x2", stem, row.name),
                       {update<kAddressing>},
                       0,
                       atomic(row.transfer.atomic, 8)});
}

void add_data_share(OpcodeTable& table) {
  add_rows(table, Family::kDs, "ds_read_", load<ds_addresses>, kDsReads);
  add_rows(table, Family::kDs, "ds_write_", store<ds_addresses>, kDsWrites);
  add_rows(table, Family::kDs, "ds_", update<ds_addresses>, kIrregularDsAtomics);
  table.add(Family::kDs, kDsPairs);
  for (const DsAtomic& row : kDsAtomics) {
    for (const u16 form : {0, 32, 64, 96}) {
      const uint8_t bytes = bit(form, 6) ? 8 : 4;
      table.add(Family::kDs, {static_cast<u16>(row.number + form),
                              fmt::format("ds_{}{}_{}{}", row.name, bit(form, 5) ? "_rtn" : "",
                                          row.type, 8 * bytes),
                              {update<ds_addresses>},
                              0,
                              atomic(row.operation, bytes)});
    }
  }
}

}  // namespace

void add_memory_instructions(OpcodeTable& table) {
  add_rows(table, Family::kSmem, "s_load_", load_scalar, kScalarLoads);
  add_vector_memory<flat_addresses>(table, Family::kFlat, "flat");
  add_vector_memory<global_addresses>(table, Family::kGlobal, "global");
  add_vector_memory<scratch_addresses>(table, Family::kScratch, "scratch");
  add_vector_memory<buffer_addresses>(table, Family::kBuffer, "buffer");
  add_data_share(table);
}

}  // namespace tenure::sim::gfx9
