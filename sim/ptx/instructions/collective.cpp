// What threads do together: barriers, shuffles, votes and reductions over a warp.

#include <algorithm>

#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/lanewise.h"

namespace tenure::sim::ptx {
namespace {

// Within a warp. Operands: result, predicate result, the mask of members, the value that each lane
// offers, and two more for a shuffle.
enum WarpOperand { kResult, kFlag, kMembers, kOffer, kSourceLane, kBounds };

/// The instruction's inner handler finishes it.
struct Meet {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const Slot offer = instruction.operands[kOffer];
    const Type type = instruction.modes.source_type;
    if (type == Type::kPred) {
      const LaneMask votes = warp.predicate(offer) ^ (instruction.modes.negate ? kAllLanes : 0);
      fill_lanes(warp.offers(), 1, lanes & votes);
      fill_lanes(warp.offers(), 0, lanes & ~votes);
    } else {
      const Row& values = warp.row(offer);
      const uint64_t width = size_of(type) == 8 ? UINT64_MAX : UINT32_MAX;
      Host::assign(warp.offers(), lanes, [&](size_t lane) { return values[lane] & width; });
    }
    warp.meet(instruction, lanes, warp.row(instruction.operands[kMembers]), instruction.inner);
  }
};

struct Answer {
  uint64_t result = 0;
  bool flag = false;
};

/// Makes a Handler of a function that answers one lane, given the members that are alive.
template <Answer (*kAnswer)(Warp&, const Instruction&, unsigned lane, LaneMask members)>
void finish(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& members = warp.row(instruction.operands[kMembers]);
  Row& results = warp.row(instruction.operands[kResult]);
  LaneMask flags = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    const Answer answer = kAnswer(warp, instruction, lane, members[lane] & warp.alive());
    results[lane] = answer.result;
    flags |= LaneMask{answer.flag} << lane;
  });
  warp.set_predicate(instruction.operands[kFlag], lanes, flags);
}

void read_active_mask(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  fill_lanes(warp.row(instruction.operands[0]), lanes, lanes);
}

/// The mask of members is the last of the instruction's `operands`. The forms from before Volta
/// have none, and take the lanes that are there.
Instruction& emit_meeting(Decoder& d, Handler finish, size_t operands,
                          std::pair<Slot, Slot> results, Slot offer) {
  const bool has_mask = d.take("sync");
  d.expect_operands(has_mask ? operands : operands - 1);
  if (!has_mask)
    d.emit(read_active_mask, {kScratchSlot});
  Instruction& instruction = d.emit(
      kForms<Meet>.best(), {results.first, results.second,
                            has_mask ? d.source(operands - 1, Type::kB32) : kScratchSlot, offer});
  instruction.inner = finish;
  d.builder().end_block();
  return instruction;
}

enum Shuffle : uint8_t { kUp, kDown, kButterfly, kIndex };

template <Shuffle kKind>
struct FinishShuffle {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const Row& steps = warp.row(instruction.operands[kSourceLane]);
    const Row& bounds = warp.row(instruction.operands[kBounds]);
    /// Negative if it is out of range.
    const auto source_of = [&](size_t lane) {
      const int32_t self = kLaneNumbers<int32_t, kWarpSize>[lane];
      const int32_t b = static_cast<uint32_t>(steps[lane]) % kWarpSize;
      const int32_t segment = (static_cast<uint32_t>(bounds[lane]) >> 8) % kWarpSize;
      const int32_t clamp = static_cast<uint32_t>(bounds[lane]) % kWarpSize;
      const int32_t limit = (self & segment) | (clamp & ~segment);
      const int32_t source =
          std::array{self - b, self + b, self ^ b, (self & segment) | (b & ~segment)}[kKind];
      return (kKind == kUp ? source >= limit : source <= limit) ? source : -1;
    };
    LaneArray<int32_t, kWarpSize> found;
    LaneArray<uint32_t, kWarpSize> offers, sources, results;
    Host::overwrite(found, lanes, source_of);
    Host::overwrite(offers, kAllLanes, [&](size_t lane) { return warp.offers()[lane]; });
    Host::overwrite(sources, lanes, [&](size_t lane) {
      const int32_t self = kLaneNumbers<int32_t, kWarpSize>[lane];
      return found[lane] < 0 ? self : found[lane];
    });
    Host::permute(results, offers, sources, lanes);
    Host::assign(warp.row(instruction.operands[kResult]), lanes,
                 [&](size_t lane) { return results[lane]; });
    warp.set_predicate(instruction.operands[kFlag], lanes,
                       Host::template test<int32_t, kWarpSize>(
                           lanes, [&](size_t lane) { return found[lane] >= 0; }));
  }
};

void decode_shuffle(Decoder& d) {
  static constexpr Forms<Handler> kKinds[] = {
      kForms<FinishShuffle<kUp>>, kForms<FinishShuffle<kDown>>, kForms<FinishShuffle<kButterfly>>,
      kForms<FinishShuffle<kIndex>>};
  const Forms<Handler>& kind = kKinds[d.take_required({"up", "down", "bfly", "idx"})];
  d.require(d.take_type() == Type::kB32);
  Instruction& instruction =
      emit_meeting(d, kind.best(), 5, d.destinations(0, Type::kB32), d.source(1, Type::kB32));
  instruction.operands[kSourceLane] = d.source(2, Type::kB32);
  instruction.operands[kBounds] = d.source(3, Type::kB32);
}

enum Vote : uint8_t { kAll, kAny, kUniform, kBallot };

Answer vote(Warp& warp, const Instruction& instruction, unsigned, LaneMask members) {
  const LaneMask ayes = lanes_equal_to(warp.offers(), 1, members);
  const bool flags[] = {ayes == members, ayes != 0, ayes == members || ayes == 0, false};
  return {ayes, flags[instruction.modes.variant]};
}

void decode_vote(Decoder& d) {
  d.modes.variant = d.take_required({"all", "any", "uni", "ballot"});
  const bool is_ballot = d.modes.variant == kBallot;
  const Type type = d.take_type();
  d.require(type == (is_ballot ? Type::kB32 : Type::kPred));
  d.modes.source_type = Type::kPred;
  const Slot result = d.destination(0, type);
  emit_meeting(d, finish<vote>, 3,
               {is_ballot ? result : kDiscardSlot, is_ballot ? kDiscardSlot : result},
               d.condition(1));
}

Answer match(Warp& warp, const Instruction& instruction, unsigned lane, LaneMask members) {
  const LaneMask same = lanes_equal_to(warp.offers(), warp.offers()[lane], members);
  return {instruction.modes.variant == kAny || same == members ? same : 0, same == members};
}

void decode_match(Decoder& d) {
  d.modes.variant = d.take_required({"all", "any"});
  const Type type = d.modes.source_type = d.take_type();
  d.require(type == Type::kB32 || type == Type::kB64);
  emit_meeting(d, finish<match>, 3, d.destinations(0, Type::kB32), d.source(1, type));
}

Answer reduce(Warp& warp, const Instruction& instruction, unsigned lane, LaneMask members) {
  const auto offer = [&](unsigned from) -> int64_t {
    const uint64_t bits = warp.offers()[from];
    return is_signed(instruction.modes.type) ? static_cast<int32_t>(bits)
                                             : static_cast<int64_t>(bits);
  };
  int64_t a = offer(lane);
  for_each_lane(members & ~only_lane(lane), [&](unsigned other) {
    const int64_t b = offer(other);
    const int64_t results[] = {a + b, std::min(a, b), std::max(a, b), a & b, a | b, a ^ b};
    a = results[instruction.modes.variant];
  });
  return {to_bits(a)};
}

void decode_reduce(Decoder& d) {
  d.modes.variant = d.take_required({"add", "min", "max", "and", "or", "xor"});
  const Type type = d.take_type();
  d.require(is_integer(type) && size_of(type) == 4);
  emit_meeting(d, finish<reduce>, 3, {d.destination(0, type), kDiscardSlot}, d.source(1, type));
}

void finish_warp_barrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  // The members may have come by several strands, each of which gets here before any goes on.
  const Row& members = warp.row(instruction.operands[0]);
  if (TeamObserver* const observer = warp.observer())
    for_each_group(
        lanes,
        [&](LaneMask, unsigned first) {
          observer->sync_warp(warp.index(), members[first] & warp.alive());
        },
        members);
}

void enter_warp_barrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.meet(instruction, lanes, warp.row(instruction.operands[0]), finish_warp_barrier);
}

Answer elect(Warp&, const Instruction&, unsigned lane, LaneMask members) {
  const auto leader = static_cast<unsigned>(std::countr_zero(members));
  return {leader, lane == leader};
}

// Within a block. Operands: result, barrier, thread count, vote.
enum BarrierKind : uint8_t { kSync, kArrive, kCount, kAllVote, kAnyVotes };

void finish_reduction(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Warp::BarrierVotes total = warp.barrier_votes();
  const Slot result = instruction.operands[0];
  if (instruction.modes.variant == kCount)
    return for_each_lane(lanes, [&](unsigned lane) { warp.row(result)[lane] = total.votes; });
  const bool passes =
      instruction.modes.variant == kAllVote ? total.votes == total.threads : total.votes != 0;
  warp.set_predicate(result, lanes, passes ? kAllLanes : 0);
}

void enter_barrier(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const uint8_t kind = instruction.modes.variant;
  const Row& barriers = warp.row(instruction.operands[1]);
  const auto enter = [&](LaneMask group, unsigned first) {
    const Warp::BarrierUse use{
        .barrier = static_cast<uint32_t>(barriers[first]),
        .expected_threads = static_cast<uint32_t>(warp.row(instruction.operands[2])[first]),
        .votes =
            warp.predicate(instruction.operands[3]) ^ (instruction.modes.negate ? kAllLanes : 0),
        .waits = kind != kArrive,
        .finish = kind >= kCount ? finish_reduction : nullptr};
    if (use.barrier >= kBarrierCount || use.expected_threads % kWarpSize != 0)
      warp.fail(first, FaultKind::kIllegalInstruction,
                {FindingKind::kBarrier,
                 fmt::format("barrier {} for {} threads: there are {} barriers, for whole warps",
                             use.barrier, use.expected_threads, kBarrierCount)});
    warp.enter_barrier(group, use);
  };
  for_each_group(lanes, enter, barriers);
}

void decode_barrier(Decoder& d) {
  if (d.take("warp")) {
    d.require(d.take("sync"));
    d.expect_operands(1);
    d.emit(enter_warp_barrier, {d.source(0, Type::kB32)});
    d.builder().end_block();
    return;
  }
  d.take("cta");
  d.take("aligned");
  const bool reduces = d.take("red");
  d.modes.variant = reduces ? kCount + d.take_required({"popc", "and", "or"})
                            : d.take_required({"sync", "arrive"});
  const Slot result = reduces ? d.destination(0, d.take_type()) : kDiscardSlot;
  const size_t fewest = reduces ? 3 : 1;
  const bool has_count = d.operand_count() > fewest;
  d.expect_operands(fewest + has_count);
  const Slot vote = reduces ? d.condition(d.operand_count() - 1) : d.constant(0);
  d.emit(enter_barrier, {result, d.source(reduces, Type::kU32),
                         has_count ? d.source(reduces + 1, Type::kU32) : d.constant(0), vote});
  d.builder().end_block();
}

constexpr Opcode kCollectiveOpcodes[] = {
    {"bar", decode_barrier},
    {"barrier", decode_barrier},
    {"shfl", decode_shuffle},
    {"vote", decode_vote},
    {"match", decode_match},
    {"redux", decode_reduce},
    {"elect",
     [](Decoder& d) {
       emit_meeting(d, finish<elect>, 2, d.destinations(0, Type::kB32), d.constant(0));
     }},
    {"activemask",
     [](Decoder& d) {
       d.require(d.take_type() == Type::kB32);
       d.emit_simple(read_active_mask, 0);
     }},
};

}  // namespace

std::span<const Opcode> collective_opcodes() { return kCollectiveOpcodes; }

}  // namespace tenure::sim::ptx
