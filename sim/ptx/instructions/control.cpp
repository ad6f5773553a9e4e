// Branches, calls, and the ends of threads.

#include "sim/ptx/block.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/lanewise.h"
#include "sim/ptx/rejection.h"

namespace tenure::sim::ptx {
namespace {

using Kind = syntax::Operand::Kind;

void branch(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.jump(lanes, &instruction + instruction.offset);
}

void decode_branch(Decoder& d) {
  d.take("uni");
  d.expect_operands(1);
  d.emit(branch, {});
  d.builder().jump_to(d.operand(0).name);
}

/// Operands: an index, and the value of it for which this is taken.
void branch_if_equal(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Row& indices = warp.row(instruction.operands[0]);
  const uint64_t wanted = warp.row(instruction.operands[1])[0];
  LaneMask taken = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    taken |= LaneMask{static_cast<uint32_t>(indices[lane]) == wanted} << lane;
  });
  if (taken != 0)
    branch(warp, instruction, taken);
}

void fail_branch(Warp& warp, const Instruction&, LaneMask lanes) {
  warp.fail(std::countr_zero(lanes), FaultKind::kInvalidCall,
            {FindingKind::kOutOfBounds, "the index of a branch is past the end of its list"});
}

void decode_indexed_branch(Decoder& d) {
  d.take("uni");
  d.require(d.take("idx"));
  d.expect_operands(2);
  for (uint64_t index = 0;
       const syntax::Operand& label : d.builder().find_branch_targets(d.operand(1).name)) {
    d.emit(branch_if_equal, {d.source(0, Type::kU32), d.constant(index++)});
    d.builder().jump_to(label.name, /*is_conditional=*/true);
  }
  d.emit(fail_branch, {});
  d.builder().leave_function();
}

void call(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Program& program = warp.block().launch().program;
  const CallSite& site = program.call_sites[instruction.offset];
  if (site.callee != nullptr)
    return warp.call(lanes, site, *site.callee);

  // A call may move the registers.
  const Row targets = warp.row(instruction.operands[0]);
  const auto enter = [&](LaneMask group, unsigned first) {
    const Function* const callee = program.function_at(targets[first]);
    if (callee == nullptr)
      warp.fail(first, FaultKind::kInvalidCall, wrong_call(targets[first]));
    warp.call(group, site, *callee);
  };
  for_each_group(lanes, enter, targets);
}

std::vector<Field> fields_of(Decoder& d, const syntax::Operand& list) {
  std::vector<Field> fields;
  for (const syntax::Operand& part : list.parts) {
    const Value value = part.kind == Kind::kName ? d.builder().resolve(part.name) : Value{};
    if (value.space != Space::kLocal)
      reject("arguments outside the .param space are not supported");
    fields.push_back({static_cast<uint32_t>(value.offset), value.bytes});
  }
  return fields;
}

/// "call (results), target, (arguments), prototype", of which only the target is needed.
void decode_call(Decoder& d) {
  d.take("uni");
  FunctionBuilder& builder = d.builder();
  Function& caller = builder.function();
  CallSite site{.caller = &caller, .resume_at = caller.code.size() + 1};

  size_t next = 0;
  if (d.operand(next).kind == Kind::kList)
    site.results = fields_of(d, d.operand(next++));
  const syntax::Operand& target = d.operand(next++);
  if (next < d.operand_count())
    site.arguments = fields_of(d, d.operand(next));

  site.callee = builder.find_function(target.name);
  Slot pointer;
  if (site.callee != nullptr) {
    caller.callees.insert(site.callee);
  } else {
    pointer = d.source(target, Type::kU64);
    caller.calls_indirectly = true;
  }
  std::deque<CallSite>& sites = builder.linker().program().call_sites;
  d.emit(call, {pointer}, static_cast<int64_t>(sites.size()));
  sites.push_back(std::move(site));
  builder.end_block();
}

void return_from_call(Warp& warp, const Instruction&, LaneMask lanes) {
  warp.return_from_call(lanes);
}
void exit_thread(Warp& warp, const Instruction&, LaneMask lanes) { warp.exit(lanes); }
void trap(Warp& warp, const Instruction&, LaneMask lanes) {
  warp.fail(std::countr_zero(lanes), FaultKind::kTrap, {.what = "the kernel executed a trap"});
}

template <Handler kHandler>
void decode_ending(Decoder& d) {
  d.take("uni");
  d.expect_operands(0);
  d.emit(kHandler, {});
  d.builder().leave_function();
}

/// PTX lets a sleep be as short as nothing, so it only gives way to other threads.
void decode_sleep(Decoder& d) {
  d.take_type();
  d.expect_operands(1);
  d.emit([](Warp& warp, const Instruction&, LaneMask) { warp.note_poll(); },
         {d.source(0, Type::kU32)});
}

constexpr Opcode kControlOpcodes[] = {
    {"bra", decode_branch},
    {"brx", decode_indexed_branch},
    {"call", decode_call},
    {"ret", decode_ending<return_from_call>},
    {"exit", decode_ending<exit_thread>},
    {"trap", decode_ending<trap>},
    {"brkpt", decode_ending<trap>},
    {"nanosleep", decode_sleep},
};

}  // namespace

std::span<const Opcode> control_opcodes() { return kControlOpcodes; }

}  // namespace tenure::sim::ptx
