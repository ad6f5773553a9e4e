#include "sim/ptx/function_builder.h"

#include <charconv>

#include "sim/ptx/addresses.h"
#include "sim/ptx/decoder.h"
#include "sim/ptx/register_sharing.h"
#include "sim/ptx/rejection.h"

namespace tenure::sim::ptx {
namespace {

constexpr uint32_t kMostRegisters = 1 << 18;
/// The limit since CUDA 12.1. Before that it was 4096.
constexpr uint32_t kMostParameterBytes = 32764;

std::optional<uint32_t> find_special_register(std::string_view name) {
  static constexpr std::pair<std::string_view, SpecialRegister> kNames[] = {
      {"%tid", kThreadIndex},
      {"%ntid", kBlockShape},
      {"%ctaid", kBlockIndex},
      {"%nctaid", kGridShape},
      // A launch has no clusters, so each block is one of its own.
      {"%clusterid", kBlockIndex},
      {"%nclusterid", kGridShape},
      {"%nsmid", kMultiprocessorCount},
      {"%laneid", kLaneIndex},
      {"%warpid", kWarpIndex},
      {"%lanemask_eq", kLanesEqual},
      {"%lanemask_lt", kLanesBelow},
      {"%lanemask_le", kLanesUpTo},
      {"%lanemask_gt", kLanesAbove},
      {"%lanemask_ge", kLanesFrom},
      {"%dynamic_smem_size", kDynamicSharedBytes},
      {"%total_smem_size", kTotalSharedBytes}};
  for (const auto& [known, row] : kNames) {
    if (row >= kLaneIndex && name == known)
      return row;
    if (row < kLaneIndex && name.starts_with(known))
      for (uint32_t axis = 0; const std::string_view suffix : {".x", ".y", ".z"})
        if (++axis; name.substr(known.size()) == suffix)
          return row + axis - 1;
  }
  return std::nullopt;
}

/// Special registers that are the same for every thread of this GPU.
std::optional<uint64_t> find_fixed_register(std::string_view name) {
  if (name == "WARP_SZ")
    return kWarpSize;
  if (name == "%nwarpid")
    return 64;
  if (name.starts_with("%cluster_ncta"))
    return 1;
  if (name == "%smid" || name.starts_with("%cluster_cta") || name.starts_with("%envreg"))
    return 0;
  return std::nullopt;
}

}  // namespace

void FunctionBuilder::build() {
  line_ = source_.body.front().line;
  try {
    add(syntax::ScopeStart{});
    declare_parameters();
    for (const syntax::Statement& statement : source_.body) {
      line_ = statement.line;
      std::visit([&](const auto& content) { add(content); }, statement.content);
    }
    add(syntax::Instruction{.opcode = "ret"});
    if (const std::vector<PendingJump>& lost = scopes_.front().jumps; !lost.empty())
      reject("the label {} is not defined", lost.front().label);
  } catch (const Rejection& rejection) {
    reject("PTX line {}, in {}: {}", line_, source_.name, rejection.reason);
  }
  // The interpreter looks one instruction ahead for the end of a block.
  append({});
  share_registers(function_, rank_blocks(function_.code, jumps_));
}

void FunctionBuilder::declare_parameters() {
  for (const syntax::Variable& result : source_.results)
    function_.results.push_back(add_to_frame(result));
  uint64_t end = 0;
  for (const syntax::Variable& parameter : source_.parameters) {
    if (!is_kernel()) {
      function_.parameters.push_back(add_to_frame(parameter));
      continue;
    }
    const uint64_t offset = align_up(end, parameter.alignment);
    end = offset + parameter.bytes;
    if (end > kMostParameterBytes)
      reject("the parameters take more than the limit of {} bytes", kMostParameterBytes);
    function_.parameters.push_back(
        {static_cast<uint32_t>(offset), static_cast<uint32_t>(parameter.bytes)});
    scopes_.front().names[parameter.name] = value_of({Space::kParam, offset});
  }
}

void FunctionBuilder::add(const syntax::Instruction& instruction) {
  Decoder(*this, instruction).decode();
}

void FunctionBuilder::add(const syntax::Variable& variable) {
  if (variable.space == Space::kRegister)
    scopes_.front().registers[variable.name] = &variable;
  else if (variable.register_count != 0)
    add_numbered(variable);
  else if (variable.space == Space::kLocal || variable.space == Space::kParam)
    add_to_frame(variable);
  else
    scopes_.front().names[variable.name] =
        value_of(linker_.define_variable(function_.module, variable));
}

/// "%P<2>" declares %P0 and %P1.
void FunctionBuilder::add_numbered(syntax::Variable variable) {
  constexpr uint32_t kMostNumberedParameters = 256;
  const std::string_view stem = variable.name;
  if (variable.space != Space::kParam || variable.register_count > kMostNumberedParameters)
    reject("only registers, and up to {} parameters, can be numbered", kMostNumberedParameters);
  for (uint32_t number = 0; number < variable.register_count; ++number) {
    variable.name = scopes_.front().made_names.emplace_front(fmt::format("{}{}", stem, number));
    add_to_frame(variable);
  }
}

void FunctionBuilder::add(const syntax::Label& label) {
  if (!scopes_.front().labels.emplace(label.name, function_.code.size()).second)
    reject("the label {} is defined twice", label.name);
}

void FunctionBuilder::add(const syntax::BranchTargets& targets) {
  scopes_.front().branch_targets[targets.name] = &targets;
}

void FunctionBuilder::add(syntax::ScopeStart) { scopes_.push_front({.frame_start = frame_top_}); }

void FunctionBuilder::add(syntax::ScopeEnd) {
  const Scope scope = std::move(scopes_.front());
  scopes_.pop_front();
  frame_top_ = scope.frame_start;
  std::vector<Instruction>& code = function_.code;
  for (const PendingJump& jump : scope.jumps) {
    const auto label = scope.labels.find(jump.label);
    if (label == scope.labels.end()) {
      scopes_.front().jumps.push_back(jump);
      continue;
    }
    const size_t target = label->second;
    (target < code.size() ? code[target].starts_block : starts_block_) = true;
    code[jump.from].offset = static_cast<int64_t>(target - jump.from);
    jumps_.push_back({jump.from, target, jump.may_fall_through});
  }
}

/// Parameters of calls live in local memory too, since their address can be taken.
Field FunctionBuilder::add_to_frame(const syntax::Variable& variable) {
  const uint64_t offset = align_up(frame_top_, variable.alignment);
  if (offset + variable.bytes > kMostLocalBytes)
    reject("local variables take more than the limit of {} bytes", kMostLocalBytes);
  frame_top_ = offset + variable.bytes;
  function_.frame_bytes = std::max(function_.frame_bytes, frame_top_);
  function_.frame_alignment = std::max(function_.frame_alignment, variable.alignment);
  const Field field{static_cast<uint32_t>(offset), static_cast<uint32_t>(variable.bytes)};
  scopes_.front().names[variable.name] = {kFrameStartSlot, offset, Space::kLocal, false,
                                          field.bytes};
  return field;
}

const Value* FunctionBuilder::find_in_scopes(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  uint32_t index = UINT32_MAX;
  std::from_chars(name.data() + stem.size(), name.data() + name.size(), index);

  for (Scope& scope : scopes_) {
    if (const auto known = scope.names.find(name); known != scope.names.end())
      return &known->second;
    auto declared = scope.registers.find(name);
    if (declared == scope.registers.end() || declared->second->register_count != 0) {
      declared = scope.registers.find(stem);
      if (declared == scope.registers.end() || index >= declared->second->register_count)
        continue;
    }
    const syntax::Variable& variable = *declared->second;
    const uint64_t elements = std::max<uint64_t>(variable.bytes / size_of(variable.type), 1);
    if (function_.registers + elements > kMostRegisters)
      reject("the function uses more registers than the limit of {}", kMostRegisters);
    function_.registers += elements;
    return &(scope.names[name] = {
                 .slot = {.index = static_cast<uint32_t>(function_.registers - elements)},
                 .is_predicate = variable.type == Type::kPred,
                 .elements = static_cast<uint32_t>(elements)});
  }
  return nullptr;
}

Value FunctionBuilder::value_of(Linker::Symbol symbol) {
  if (symbol.space == Space::kShared)
    function_.shared_stretches.insert(symbol.address / kSharedStride);
  return {linker_.constant(0), symbol.address, symbol.space};
}

Value FunctionBuilder::resolve(std::string_view name) {
  if (const Value* value = find_in_scopes(name))
    return *value;
  if (const std::optional<uint32_t> row = find_special_register(name))
    return {{Slot::kSpecials, *row}};
  if (const std::optional<uint64_t> value = find_fixed_register(name))
    return {linker_.constant(*value)};
  if (const size_t dot = name.find('.'); dot + 2 == name.size()) {
    const Value* const vector = find_in_scopes(name.substr(0, dot));
    if (const size_t element = std::string_view("xyzw").find(name.back());
        vector != nullptr && element < vector->elements)
      return {{.index = static_cast<uint32_t>(vector->slot.index + element)}};
  }
  return value_of(linker_.find_symbol(function_.module, name));
}

const Function* FunctionBuilder::find_function(std::string_view name) {
  return find_in_scopes(name) != nullptr ? nullptr : linker_.find_function(function_.module, name);
}

std::span<const syntax::Operand> FunctionBuilder::find_branch_targets(std::string_view name) const {
  for (const Scope& scope : scopes_)
    if (const auto found = scope.branch_targets.find(name); found != scope.branch_targets.end())
      return found->second->labels;
  reject("{} is not a list of branch targets", name);
}

Instruction& FunctionBuilder::append(const Instruction& instruction) {
  Instruction& added = function_.code.emplace_back(instruction);
  added.code = code_address(function_.module, line_);
  added.starts_block = std::exchange(starts_block_, false);
  return added;
}

void FunctionBuilder::jump_to(std::string_view label, bool is_conditional) {
  scopes_.front().jumps.push_back(
      {function_.code.size() - 1, label, is_conditional || function_.code.back().is_guarded});
  end_block();
}

void FunctionBuilder::leave_function() {
  jumps_.push_back({function_.code.size() - 1, std::nullopt, function_.code.back().is_guarded});
  end_block();
}

}  // namespace tenure::sim::ptx
