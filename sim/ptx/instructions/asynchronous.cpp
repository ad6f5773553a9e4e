// Barriers in shared memory, and copies to it that a thread need not wait for. Such a copy is made
// at once, so the instructions that wait for one have nothing to do.

#include <cstring>

#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/lanewise.h"
#include "sim/ptx/instructions/memory.h"
#include "sim/ptx/warp_access.h"

namespace tenure::sim::ptx {
namespace {

/// The eight bytes of an mbarrier, and the token that an arrival returns.
struct Mbarrier {
  uint64_t pending : 31;
  uint64_t expected : 31;
  uint64_t phase : 2;  ///< Its parity.
};

enum MbarrierOperand { kBarrier, kOutcome, kArgument };

/// Lane `l` stores the bytes at `values + l * bytes`.
void store_values(Warp& warp, const Instruction& instruction, LaneMask lanes, unsigned bytes,
                  const std::byte* values) {
  LocatedLanes::for_each_place<Portable>(
      warp, instruction, lanes, bytes, Access::kWrite, [&](LocatedLanes& to) {
        if (to.place() != Place::kShared)
          return;
        WarpAccess access = to.describe(warp, instruction);
        access.values = values;
        if (warp.observer() == nullptr || !warp.observer()->store(access))
          for_each_lane(to.lanes(), [&](unsigned lane) {
            std::memcpy(to.at(lane), values + size_t{lane} * bytes, bytes);
          });
      });
}

void initialise_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  std::array<Mbarrier, kWarpSize> values{};
  for_each_lane(lanes, [&](unsigned lane) {
    values[lane].pending = values[lane].expected = warp.row(instruction.operands[kArgument])[lane];
  });
  store_values(warp, instruction, lanes, sizeof(Mbarrier),
               reinterpret_cast<const std::byte*>(values.data()));
}

/// Calls `use(lane, barrier)`. Only its own block reaches one, so no other worker comes between.
template <class Use>
void for_each_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes, Access access,
                       Use use) {
  LocatedLanes::for_each_place<Portable>(
      warp, instruction, lanes, sizeof(Mbarrier), access, [&](LocatedLanes& at) {
        if (at.place() == Place::kNowhere)
          return;
        if (at.place() != Place::kShared)
          warp.fail(std::countr_zero(at.lanes()), FaultKind::kIllegalAddress,
                    {FindingKind::kBarrier, "an mbarrier is not in shared memory"});
        TeamObserver* const observer = warp.observer();
        if (observer != nullptr)
          observer->begin_atomic(at.describe(warp, instruction), access);
        for_each_lane(at.lanes(), [&](unsigned lane) {
          auto barrier = element<Mbarrier>(at.at(lane), 0);
          use(lane, barrier);
          std::memcpy(at.at(lane), &barrier, sizeof barrier);
        });
        if (observer != nullptr && access == Access::kUpdate)
          observer->update(at.describe(warp, instruction), {.writing_lanes = at.lanes()});
        else if (observer != nullptr && observer->load(at.describe(warp, instruction)))
          warp.start_tracing();
      });
}

/// The variant says whether the thread leaves the barrier for good.
void arrive_at_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_mbarrier(warp, instruction, lanes, Access::kUpdate, [&](unsigned lane, Mbarrier& state) {
    const auto count = static_cast<uint32_t>(warp.row(instruction.operands[kArgument])[lane]);
    warp.row(instruction.operands[kOutcome])[lane] = std::bit_cast<uint64_t>(state);
    state.expected -= instruction.modes.variant != 0 ? count : 0;
    state.pending -= count;
    if (state.pending == 0 && count != 0)
      state = {state.expected, state.expected, state.phase ^ 1U};
  });
}

/// The variant says whether the phase is given by its parity, and not by a token.
void test_mbarrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  LaneMask waiting = 0;
  for_each_mbarrier(warp, instruction, lanes, Access::kRead, [&](unsigned lane, Mbarrier state) {
    const uint64_t given = warp.row(instruction.operands[kArgument])[lane];
    const uint64_t phase =
        instruction.modes.variant != 0 ? given & 1 : std::bit_cast<Mbarrier>(given).phase;
    waiting |= LaneMask{state.phase == phase} << lane;
  });
  warp.set_predicate(instruction.operands[kOutcome], lanes, ~waiting);
  if (waiting != 0)
    warp.give_way();
}

uint32_t pending_count(uint64_t token) { return std::bit_cast<Mbarrier>(token).pending; }

void emit_mbarrier(Decoder& d, Handler handler, size_t address, MemoryOrder order, Slot outcome,
                   Slot argument) {
  d.modes.ordering.order = order;
  take_ordering(d);
  d.modes.ordering.scope = Scope::kTeam;
  Instruction& instruction = emit_access(d, handler, address);
  instruction.operands[kOutcome] = outcome;
  instruction.operands[kArgument] = argument;
}

void decode_mbarrier(Decoder& d) {
  d.require(d.take_type() == Type::kB64);
  if (d.take("init")) {
    emit_mbarrier(d, initialise_mbarrier, 0, MemoryOrder::kPlain, {}, d.source(1, Type::kU32));
  } else if (d.take("inval")) {
    emit_mbarrier(d, initialise_mbarrier, 0, MemoryOrder::kPlain, {}, d.constant(0));
  } else if (d.take("pending_count")) {
    d.emit(kLanewise<pending_count>, {d.destination(0, Type::kU32), d.source(1, Type::kB64)});
  } else if (d.take_any({"test_wait", "try_wait"})) {
    d.modes.variant = d.take("parity");
    emit_mbarrier(d, test_mbarrier, 1, MemoryOrder::kAcquire, d.destination(0, Type::kPred),
                  d.source(2, Type::kB64));
  } else {
    d.modes.variant = d.take_required({"arrive", "arrive_drop"});
    d.take("noComplete");
    emit_mbarrier(d, arrive_at_mbarrier, 1, MemoryOrder::kRelease, d.destination(0, Type::kB64),
                  d.operand_count() > 2 ? d.source(2, Type::kU32) : d.constant(1));
  }
}

enum CopyOperand { kTo, kFrom, kFromOffset, kBytesRead };

/// The variant is the number of bytes that are stored. Those that are not read are zeros.
void copy_to_shared(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  constexpr unsigned kMostBytes = 16;
  const unsigned bytes = instruction.modes.variant;
  std::array<std::byte, size_t{kWarpSize} * kMostBytes> values{};
  const auto read = [&](LaneMask group, unsigned start, unsigned count) {
    Instruction load = instruction;
    load.operands[0] = instruction.operands[kFrom];
    load.offset = static_cast<int64_t>(warp.row(instruction.operands[kFromOffset])[0] + start);
    load.modes.space = Space::kGlobal;
    LocatedLanes::for_each_place<Portable>(
        warp, load, group, count, Access::kRead, [&](LocatedLanes& from) {
          for_each_lane(from.place() == Place::kNowhere ? 0 : from.lanes(), [&](unsigned lane) {
            std::memcpy(&values[lane * bytes + start], from.at(lane), count);
          });
          if (from.is_observed_by(warp.observer()) &&
              warp.observer()->load(from.describe(warp, load)))
            warp.start_tracing();
        });
  };
  const Row& counts = warp.row(instruction.operands[kBytesRead]);
  const auto read_group = [&](LaneMask group, unsigned first) {
    const auto count = static_cast<uint32_t>(counts[first]);
    if (count >= bytes)
      return read(group, 0, bytes);
    for (unsigned start = 0; start < count; ++start)
      read(group, start, 1);
  };
  for_each_group(lanes, read_group, counts);
  store_values(warp, instruction, lanes, bytes, values.data());
}

void decode_copy(Decoder& d) {
  d.require(d.take("async"));
  if (d.take_any({"commit_group", "wait_group", "wait_all"}))
    return;
  if (d.take("mbarrier")) {
    d.require(d.take("arrive") && d.take_type() == Type::kB64);
    // Without .noinc it adds one to the count that it then takes one from.
    return emit_mbarrier(d, arrive_at_mbarrier, 0, MemoryOrder::kRelease, kDiscardSlot,
                         d.constant(d.take("noinc") ? 1 : 0));
  }
  d.take_required({"ca", "cg"});
  d.take_any({"L2::64B", "L2::128B", "L2::256B"});
  const uint64_t bytes = d.operand(2).number.bits;
  d.require(d.take("global") && (bytes == 4 || bytes == 8 || bytes == 16));
  d.modes.variant = bytes;
  const Value from = d.builder().resolve(d.operand(1).name);
  Instruction& instruction = emit_access(d, copy_to_shared, 0);
  instruction.operands[kFrom] = from.slot;
  instruction.operands[kFromOffset] = d.constant(from.offset + d.operand(1).number.bits);
  instruction.operands[kBytesRead] = d.source(d.operand_count() > 3 ? 3 : 2, Type::kU32);
}

constexpr Opcode kAsynchronousOpcodes[] = {{"mbarrier", decode_mbarrier}, {"cp", decode_copy}};

}  // namespace

std::span<const Opcode> asynchronous_opcodes() { return kAsynchronousOpcodes; }

}  // namespace tenure::sim::ptx
