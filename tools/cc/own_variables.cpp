#include "tools/cc/own_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "devicertl/checking/hints.h"
#include "tools/cc/call_graph.h"
#include "tools/cc/scalar_notes.h"

namespace tenure::cc {
namespace {

constexpr std::string_view kAllocate = "@__kmpc_alloc_shared";
constexpr std::string_view kFree = "@__kmpc_free_shared";

/// AMD's stack is this address space.
constexpr int kAmdStack = 5;

std::string copy_of_unset_bytes(std::string_view to, int space, int64_t bytes) {
  return fmt::format(
      "call void @llvm.memcpy.p{0}.p1.i64(ptr addrspace({0}) align 4 {1}, "
      "ptr addrspace(1) align 16 @{2}, i64 {3}, i1 false)",
      space, to, hints::kUnsetVariable, bytes);
}

/// Zero unless it is a number, a pointer or an array of numbers. Narrow ones hold no unset word.
int64_t bytes_of_words(std::string_view type) {
  if (!is_array_of_data(type))
    return bits_of(type) >= 32 ? bits_of(type) / 8 : 0;
  type.remove_suffix(1);
  return parse_integer(between(type, "[", " x ")).value_or(0) *
         bytes_of_words(type.substr(type.find(" x ") + 3));
}

/// Unoptimised code marks no lifetimes, so it starts unset once in each call of its function.
void start_unset_if_used_early(const IrFunction& function, size_t at, IrEdits& edits) {
  const IrInstruction& alloca = function.body[at];
  const int64_t bytes = bytes_of_words(alloca.type());
  if (bytes == 0 || bytes > hints::kUnsetBytes || !alloca.operands.empty())
    return;
  std::set<std::string_view> names = {alloca.result};
  // Whoever gets its address may read it. On AMD, the code first casts that.
  const auto effect_of = [&](size_t step) {
    const IrInstruction& each = function.body[step];
    if (std::ranges::none_of(each.operands,
                             [&](std::string_view name) { return names.contains(name); }))
      return Effect::kNone;
    if (each.opcode == "addrspacecast") {
      names.insert(each.result);
      return Effect::kNone;
    }
    return each.opcode == "store" && names.contains(each.address()) ? Effect::kMaySet
                                                                    : Effect::kReads;
  };
  if (!find_read(at, effect_of, [&](size_t step) { return function.successors_of(step); }))
    return;
  const int space = contains(alloca.text, fmt::format("addrspace({})", kAmdStack)) ? kAmdStack : 0;
  edits[alloca.text.data()] =
      fmt::format("{}\n  {}", alloca.text, copy_of_unset_bytes(alloca.result, space, bytes));
}

void move_variables(const IrFunction& function, bool is_for_amd, IrEdits& edits) {
  std::string allocas;
  std::set<std::string_view> moved;
  for (const IrInstruction& call : function.body) {
    if (call.callee() == kFree && call.operands.size() > 1 && moved.contains(call.operands[1]))
      edits[call.text.data()];
    const std::optional<int64_t> bytes =
        call.callee() == kAllocate ? parse_integer(between(call.text, "(i64 ", ")")) : std::nullopt;
    if (!bytes || *bytes > hints::kUnsetBytes)
      continue;
    const std::string name = fmt::format("%own.{}", moved.size());
    moved.insert(call.result);
    allocas += fmt::format("{} = alloca [{} x i8], align 16{}\n  ", name, *bytes,
                           is_for_amd ? ", addrspace(5)" : "");
    edits[call.text.data()] = fmt::format(
        "{} = {}\n  {}{}", call.result,
        is_for_amd ? fmt::format("addrspacecast ptr addrspace(5) {} to ptr", name)
                   : fmt::format("getelementptr i8, ptr {}, i64 0", name),
        copy_of_unset_bytes(call.result, 0, *bytes), call.text.substr(call.text.find(')') + 1));
  }
  if (!moved.empty()) {
    const std::string_view first = function.body.front().text;
    edits.try_emplace(first.data(), first).first->second.insert(0, allocas);
  }
}

std::string define_unset_bytes(std::string_view ir) {
  const std::vector<std::string> words(hints::kUnsetBytes / 4,
                                       fmt::format("i32 {}", hints::kUnsetWord));
  std::string text = fmt::format(
      "@{} = weak_odr protected addrspace(1) externally_initialized global [{} x i32] [{}], align "
      "16\n",
      hints::kUnsetVariable, words.size(), join(words, ", "));
  for (const int space : {0, kAmdStack})
    if (const std::string start = fmt::format("declare void @llvm.memcpy.p{}.p1.i64(", space);
        !contains(ir, start))
      text += fmt::format("{}ptr addrspace({}), ptr addrspace(1), i64, i1)\n", start, space);
  return text;
}

}  // namespace

std::string prepare_own_variables(std::string_view ir) {
  const IrModule module = IrModule::parse(ir, "");
  const FunctionNames meeting = find_functions_that_meet(module);
  const bool is_amd = is_for_amd(ir);
  IrEdits edits;
  for (const IrFunction& function : module.functions) {
    for (size_t at = 0; at < function.body.size(); ++at)
      if (function.body[at].opcode == "alloca")
        start_unset_if_used_early(function, at, edits);
    if (!meeting.contains(function.name()))
      move_variables(function, is_amd, edits);
  }
  return edits.empty() ? std::string(ir) : edited(ir, edits) + define_unset_bytes(ir);
}

}  // namespace tenure::cc
