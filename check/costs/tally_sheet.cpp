#include "check/costs/tally_sheet.h"

#include <utility>

#include "check/words/subject.h"

namespace tenure::check {

void TallySheet::count(const Run& run) {
  open_.state = nullptr;
  // The host's addresses leave the highest bits free.
  RunState& state = runs_[reinterpret_cast<uintptr_t>(run.start) ^ uint64_t{run.length} << 47];
  if (state.counts == nullptr) [[unlikely]] {
    state.counts = &counts_.runs[{run.start, run.length}];
    for (const auto& [code, function] : team_->instructions_of(run)) {
      state.counts->code.push_back(code);
      state.counts->function = function;
    }
  }
  RunCounts& counts = *state.counts;
  ++counts.times;
  if (run.lanes == 0)
    return;
  counts.lanes += count_bits(run.lanes);
  if (state.team_number != team_number_) {
    state.team_number = team_number_;
    state.lanes_by_warp = {};
    ++counts.turnout.teams;
  }
  if (const LaneSet added = run.lanes & ~state.lanes_by_warp[run.warp]; added != 0) {
    state.lanes_by_warp[run.warp] |= added;
    counts.turnout.threads += count_bits(added);
  }
}

void TallySheet::count(const WarpAccess& access, Access kind) {
  if (access.space == MemorySpace::kPrivate)
    return;
  AccessState& state = accesses_[access.code << 1 | (access.space == MemorySpace::kShared)];
  if (open_.state == &state && open_.warp == access.warp && (open_.lanes & access.lanes) == 0)
      [[unlikely]]
    return count_further_part(*state.traffic, access);

  const Address first = access.address(first_of(access.lanes));
  if (state.launch != launch_ || first - state.begin >= state.end - state.begin) [[unlikely]]
    find_variable(state, access, kind);
  const Demand& demand = find_demand(state, access, kind);
  Traffic& traffic = *state.traffic;
  ++traffic.requests;
  traffic.steps += demand.steps;
  traffic.ideal_steps += demand.ideal_steps;
  traffic.bytes += demand.bytes;
  traffic.repeats += demand.repeats;
  traffic.used_bytes |= demand.used_bytes;
  traffic.lanes += count_bits(access.lanes);
  if (kind == Access::kUpdate) {
    traffic.lowest = std::min(traffic.lowest, first - state.begin);
    traffic.highest = std::max(traffic.highest, first - state.begin);
  }
  open_ = {&state, access.warp, access.lanes, demand.bytes};
}

/// Two shared variables may conflict too, but that depends on where the assembler puts them.
void TallySheet::count_further_part(Traffic& traffic, const WarpAccess& access) {
  Request part;
  part.take_shape_of(access);
  const Demand demand = demand_on_sectors(part);
  const auto sectors_for = [](uint32_t bytes) { return (bytes + kSectorBytes - 1) / kSectorBytes; };
  if (access.space == MemorySpace::kGlobal) {
    traffic.steps += demand.steps;
    traffic.stray_steps += demand.steps;
    traffic.ideal_steps += sectors_for(open_.bytes + demand.bytes) - sectors_for(open_.bytes);
  }
  traffic.bytes += demand.bytes;
  traffic.repeats += demand.repeats;
  traffic.lanes += count_bits(access.lanes);
  open_.lanes |= access.lanes;
  open_.bytes += demand.bytes;
}

void TallySheet::find_variable(AccessState& state, const WarpAccess& access, Access kind) {
  const Address first = access.address(first_of(access.lanes));
  std::string name;
  uint64_t bytes = 0;
  if (access.space == MemorySpace::kGlobal) {
    const Mappings::Stretch stretch = mappings_.around(first);
    state.begin = stretch.begin;
    state.end = stretch.end;
    name = stretch.mapping ? stretch.mapping->variable() : "";
    bytes = stretch.mapping ? stretch.mapping->bytes : 0;
  } else {
    const Team::SharedVariable variable = team_->shared_variable_at(first);
    state.begin = variable.offset;
    state.end = variable.bytes != 0 ? variable.offset + variable.bytes : UINT64_MAX;
    name = source_name(variable.name);
  }
  state.launch = launch_;
  Traffic* const traffic = &counts_.traffic[{access.code, access.space, kind, std::move(name)}];
  traffic->variable_bytes = std::max(traffic->variable_bytes, bytes);
  // The other variable has not considered the requests that are remembered.
  if (std::exchange(state.traffic, traffic) != traffic)
    state.known_starts = 0;
}

const Demand& TallySheet::find_demand(AccessState& state, const WarpAccess& access,
                                      Access kind) const {
  const auto stride = access.addresses == nullptr ? std::optional(access.stride) : std::nullopt;
  const bool is_known = stride ? stride == state.stride && access.lanes == state.shape.lanes &&
                                     access.bytes == state.shape.bytes
                               : state.shape.has_shape_of(access);
  if (!is_known) {
    state.shape.take_shape_of(access);
    state.stride = stride;
    state.known_starts = 0;
  }
  const uint32_t start = access.address(first_of(access.lanes)) % kSectorBytes;
  Demand& demand = state.demands[start];
  if ((state.known_starts >> start & 1) == 0) {
    state.known_starts |= 1U << start;
    state.shape.start = start;
    demand = access.space == MemorySpace::kGlobal ? demand_on_sectors(state.shape)
                                                  : demand_on_banks(state.shape, vendor_);
    state.traffic->consider(
        state.shape, kind == Access::kUpdate ? demand.repeats : demand.steps - demand.ideal_steps);
  }
  return demand;
}

}  // namespace tenure::check
