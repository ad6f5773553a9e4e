#include "tools/cc/own_variables.h"

#include <fmt/core.h>

#include <set>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "devicertl/checking/hints.h"
#include "tools/cc/call_graph.h"

namespace tenure::cc {
namespace {

constexpr std::string_view kAllocate = "@__kmpc_alloc_shared";
constexpr std::string_view kFree = "@__kmpc_free_shared";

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
    const std::string name = fmt::format("{}{}", kOwnVariable, moved.size());
    moved.insert(call.result);
    allocas += fmt::format("{} = alloca [{} x i8], align 16{}\n  ", name, *bytes,
                           is_for_amd ? ", addrspace(5)" : "");
    edits[call.text.data()] = fmt::format(
        "{0} = {1}\n  call void @llvm.memcpy.p0.p1.i64(ptr align 16 {0}, ptr addrspace(1) align 16 "
        "@{2}, i64 {3}, i1 false){4}",
        call.result,
        is_for_amd ? fmt::format("addrspacecast ptr addrspace(5) {} to ptr", name)
                   : fmt::format("getelementptr i8, ptr {}, i64 0", name),
        hints::kUnsetVariable, *bytes, call.text.substr(call.text.find(')') + 1));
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
  if (!contains(ir, "declare void @llvm.memcpy.p0.p1.i64("))
    text += "declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)\n";
  return text;
}

}  // namespace

std::string move_own_variables_to_stack(std::string_view ir) {
  if (!contains(ir, kAllocate))
    return std::string(ir);
  const IrModule module = IrModule::parse(ir, "");
  const FunctionNames meeting = find_functions_that_meet(module);
  IrEdits edits;
  for (const IrFunction& function : module.functions)
    if (!meeting.contains(function.name()))
      move_variables(function, is_for_amd(ir), edits);
  return edits.empty() ? std::string(ir) : edited(ir, edits) + define_unset_bytes(ir);
}

}  // namespace tenure::cc
