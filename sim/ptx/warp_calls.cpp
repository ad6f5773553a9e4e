// A warp's calls, frames and local memory.

#include <algorithm>
#include <cstring>

#include "sim/ptx/addresses.h"
#include "sim/ptx/block.h"
#include "sim/ptx/rows.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

void Warp::reserve_registers(size_t count) {
  if (count <= registers_.size())
    return;
  registers_.resize(count);
  predicates_.resize(count);
  select_frame(running_.first_register);
}

void Warp::reserve_local_memory(uint64_t bytes) {
  if (bytes <= local_bytes_)
    return;
  const uint64_t rows = std::max(bytes + 7, 2 * local_bytes_) / 8;
  auto larger = std::make_unique_for_overwrite<Row[]>(rows);
  std::copy_n(local_memory_.get(), local_bytes_ / 8, larger.get());
  local_memory_ = std::move(larger);
  local_bytes_ = rows * 8;
}

void Warp::extend_stack(unsigned lane, uint64_t end, uint64_t stack_used, const Function* callee) {
  // The second limit ends a recursion that ptxas has turned into a loop.
  if (stack_used <= stack_limit_ && end <= 2 * kMostLocalBytes)
    return reserve_local_memory(end);
  Mistake mistake = stack_overrun(stack_used, 1, Access::kWrite, stack_limit_);
  mistake.kind = FindingKind::kStackOverflow;
  // The optimiser adds to the names of the functions that it copies.
  mistake.what =
      "no room is left for " +
      (callee != nullptr ? "a call of " + callee->name.substr(0, callee->name.find("_$_"))
                         : "an array of variable length");
  fail(lane, FaultKind::kIllegalAddress, std::move(mistake));
}

void Warp::call(LaneMask lanes, const CallSite& site, const Function& callee) {
  if (callee.system_call != nullptr)
    return make_system_call(lanes, site, callee.system_call);

  const uint32_t first_register = running_.first_register + site.caller->registers;
  reserve_registers(size_t{first_register} + callee.registers);
  Row* const frame = &registers_[first_register];
  const Row& starts = row(kFrameStartSlot);
  const Row& ends = row(kFrameEndSlot);
  const Row& used = row(kStackUsedSlot);
  const auto enter = [&](LaneMask group, unsigned first) {
    // Even an empty frame takes room, so that recursion is bounded.
    const uint64_t start = align_up(ends[first] + 1, callee.frame_alignment);
    const uint64_t stack_used = used[first] + callee.stack_bytes;
    extend_stack(first, start + callee.frame_bytes, stack_used, &callee);
    fill_lanes(frame[kStackUsedSlot.index], stack_used, group);
    fill_lanes(frame[kFrameStartSlot.index], start, group);
    fill_lanes(frame[kFrameEndSlot.index], start + callee.frame_bytes, group);
    copy_fields(group, site.arguments, starts[first], callee.parameters, start);
  };
  for_each_group(lanes, enter, starts, ends, used);
  fill_lanes(frame[kCallSiteSlot.index], reinterpret_cast<uintptr_t>(&site), lanes);
  fill_lanes(frame[kCalleeSlot.index], reinterpret_cast<uintptr_t>(&callee), lanes);
  continue_at(lanes, first_register, callee.code.data());
}

void Warp::return_from_call(LaneMask lanes) {
  const uint32_t depth = running_.first_register;
  if (depth == 0)
    return exit(lanes);
  // Lanes that were called from different places may have joined.
  const Row* const frame = &registers_[depth];
  const Row& sites = frame[kCallSiteSlot.index];
  const Row& starts = frame[kFrameStartSlot.index];
  const auto leave = [&](LaneMask group, unsigned first) {
    const auto& site = *reinterpret_cast<const CallSite*>(sites[first]);
    const auto& callee = *reinterpret_cast<const Function*>(frame[kCalleeSlot.index][first]);
    const uint32_t first_register = depth - site.caller->registers;
    const Row& caller_starts = registers_[first_register + kFrameStartSlot.index];
    const auto give_results = [&](LaneMask alike, unsigned lane) {
      copy_fields(alike, callee.results, starts[lane], site.results, caller_starts[lane]);
    };
    if (!site.results.empty())
      for_each_group(group, give_results, starts, caller_starts);
    continue_at(group, first_register, &site.caller->code[site.resume_at]);
  };
  for_each_group(lanes, leave, sites);
}

/// A call through a pointer may pass more or wider arguments than the function takes.
void Warp::copy_fields(LaneMask lanes, std::span<const Field> from, uint64_t from_frame,
                       std::span<const Field> to, uint64_t to_frame) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i)
    copy_in_columns(local_memory_.get(), from_frame + from[i].offset, to_frame + to[i].offset,
                    std::min(from[i].bytes, to[i].bytes), lanes);
}

void Warp::make_system_call(LaneMask lanes, const CallSite& site, SystemCall function) {
  for_each_lane(lanes, [&](unsigned lane) {
    const uint64_t frame = row(kFrameStartSlot)[lane];
    std::array<uint64_t, 5> arguments{};
    for (size_t i = 0; i < std::min(arguments.size(), site.arguments.size()); ++i)
      for (unsigned at = 0; at < std::min(site.arguments[i].bytes, 8U); ++at)
        arguments[i] |=
            static_cast<uint64_t>(*local_byte(lane, frame + site.arguments[i].offset + at))
            << 8 * at;
    const uint64_t result = function(*this, lane, arguments);
    for (unsigned at = 0; !site.results.empty() && at < std::min(site.results[0].bytes, 8U); ++at)
      *local_byte(lane, frame + site.results[0].offset + at) =
          static_cast<std::byte>(result >> 8 * at);
  });
}

Team::CallStack Warp::call_stack(const WarpStep& step) const {
  return call_stack(step.code, std::countr_zero(step.lanes), running_.first_register);
}

void Warp::add_positions(std::vector<Team::Position>& positions) const {
  const auto add = [&](const Strand& strand, const Instruction& at) {
    positions.push_back(
        {static_cast<uint32_t>(std::popcount(strand.lanes)),
         call_stack(at.code, std::countr_zero(strand.lanes), strand.first_register)});
  };
  if (running_.lanes != 0)
    add(running_, *running_.next);
  for (const Strand& strand : ready_)
    add(strand, *strand.next);
  for (const Waiter& waiter : waiting_)
    add(waiter.strand, waiter.strand.next[-1]);
}

Team::CallStack Warp::call_stack(CodeAddress code, unsigned lane, uint32_t depth) const {
  Team::CallStack stack;
  while (depth != 0) {
    const Row* const frame = &registers_[depth];
    const auto& site = *reinterpret_cast<const CallSite*>(frame[kCallSiteSlot.index][lane]);
    stack.push_back(
        {code, reinterpret_cast<const Function*>(frame[kCalleeSlot.index][lane])->name});
    code = site.caller->code[site.resume_at - 1].code;
    depth -= site.caller->registers;
  }
  stack.push_back({code, block_.launch().kernel.function->name});
  return stack;
}

void Warp::set_frame_end(unsigned lane, uint64_t end) {
  uint64_t& used = row(kStackUsedSlot)[lane];
  used += end - row(kFrameEndSlot)[lane];
  extend_stack(lane, end, used, nullptr);
  row(kFrameEndSlot)[lane] = end;
}

void Warp::fail_on_stack(unsigned lane, Address address, unsigned bytes, Access access) {
  fail(lane, FaultKind::kIllegalAddress,
       stack_overrun(static_cast<uint32_t>(address), bytes, access, row(kFrameEndSlot)[lane]));
}

const std::byte* Warp::read(unsigned lane, Address address, unsigned bytes) {
  if (is_in_window(address, Space::kLocal)) {
    if (!local_window(lane).holds(address, bytes))
      fail_on_stack(lane, address, bytes, Access::kRead);
    return local_byte(lane, static_cast<uint32_t>(address));
  }
  const Window window = block_.window(Space::kGeneric, address, bytes, Access::kRead);
  if (window.size == 0)
    fail(lane, FaultKind::kIllegalAddress,
         block_.explain(Space::kGeneric, address, bytes, Access::kRead));
  return window.at(address);
}

}  // namespace tenure::sim::ptx
