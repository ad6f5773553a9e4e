#include "tools/cc/local_bounds.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "tools/cc/llvm_text.h"

namespace tenure::cc {
namespace {

constexpr std::string_view kMark = "@__tenure_mark_local";
/// The device runtime has it.
constexpr std::string_view kTest = "@__tenure_test_local";

bool has_one_element(const IrInstruction& alloca) {
  const std::string_view next = between(alloca.text, ", ", ",");
  return next.starts_with("align ") || next == "i64 1" || next == "i32 1";
}

class BoundsTests {
 public:
  BoundsTests(const IrFunction& function, IrEdits& edits) : function_(function), edits_(edits) {}

  void add() && {
    for (const IrInstruction& call : function_.body) {
      if (call.callee() != kMark)
        continue;
      edits_[call.text.data()];
      sizes_[trace(call.operands.back()).start] = between(call.text, ", i64 ", ")");
    }
    for (const IrInstruction& access : function_.body) {
      if (!access.address().empty())
        add_test(access, access.address(), std::to_string(std::max(access.bits() / 8, 1)));
      else if (access.callee().starts_with("@llvm.mem"))
        add_tests_of_block(access);
    }
  }

 private:
  /// How an address comes about.
  struct Trace {
    std::string_view start;
    /// Each getelementptr on the way, with the address that it adds to.
    std::vector<std::pair<const IrInstruction*, std::string_view>> steps;
  };

  Trace trace(std::string_view address) const {
    Trace found{address};
    for (const IrInstruction* step = nullptr;
         (step = function_.definition_of(found.start)) != nullptr &&
         (step->opcode == "getelementptr" || step->opcode == "addrspacecast");) {
      // Types come before the address, and indices after it.
      const auto base = std::ranges::find_if(
          step->operands, [&](std::string_view name) { return function_.definition_of(name); });
      if (base == step->operands.end())
        break;
      found.start = *base;
      if (step->opcode == "getelementptr")
        found.steps.emplace_back(step, *base);
    }
    return found;
  }

  void add_tests_of_block(const IrInstruction& call) {
    const std::string_view bytes = between(call.text, ", i64 ", ", i1 ");
    if (!bytes.empty())
      for (const std::string_view operand : call.operands)
        add_test(call, operand, bytes.substr(bytes.rfind(' ') + 1));
  }

  void add_test(const IrInstruction& access, std::string_view address, std::string_view bytes) {
    const Trace found = trace(address);
    const auto size = sizes_.find(found.start);
    if (size == sizes_.end())
      return;
    std::string code;
    const auto define = [&](const std::string& operation) {
      std::string name = fmt::format("%bounds.{}", ++names_);
      code += fmt::format("{} = {}\n  ", name, operation);
      return name;
    };
    // The steps may be in different address spaces, of which AMD's stack has 32 bits.
    std::string offset = "0";
    for (const auto& [step, base] : found.steps) {
      const char* const type =
          contains(step->text, fmt::format("(5) {},", base)) ? "ptr addrspace(5)" : "ptr";
      const std::string from = define(fmt::format("ptrtoint {} {} to i32", type, base));
      const std::string to = define(fmt::format("ptrtoint {} {} to i32", type, step->result));
      const std::string distance = define(fmt::format("sub i32 {}, {}", to, from));
      offset = define(fmt::format("add i32 {}, {}", offset, distance));
    }
    const std::string_view line = access.debug_record();
    code += fmt::format("call void {}(i32 {}, i64 {}, i64 {}){}{}\n  ", kTest, offset, bytes,
                        size->second, line.empty() ? "" : ", !dbg ", line);
    edits_.try_emplace(access.text.data(), access.text).first->second.insert(0, code);
  }

  const IrFunction& function_;
  IrEdits& edits_;
  /// By the name of the alloca.
  std::map<std::string_view, std::string_view> sizes_;
  int names_ = 0;
};

}  // namespace

std::optional<std::string> mark_local_arrays(std::string_view ir) {
  IrEdits edits;
  for (const IrFunction& function : IrModule::parse(ir, " = alloca [").functions) {
    for (const IrInstruction& alloca : function.body) {
      if (alloca.opcode != "alloca" || !is_array_of_data(alloca.type()) || !has_one_element(alloca))
        continue;
      edits.emplace(
          alloca.text.data(),
          fmt::format("{0}\n  %marked.{1} = {2} {3} to ptr\n  call void {4}(ptr %marked.{1}, i64 "
                      "ptrtoint (ptr getelementptr ({5}, ptr null, i32 1) to i64))",
                      alloca.text, edits.size(),
                      contains(alloca.text, "addrspace(5)") ? "addrspacecast ptr addrspace(5)"
                                                            : "bitcast ptr",
                      alloca.result, kMark, alloca.type()));
    }
  }
  if (edits.empty())
    return std::nullopt;
  return fmt::format(
      "{}declare void {}(ptr, i64) nomerge nounwind nosync nocallback memory(inaccessiblemem: "
      "readwrite)\n",
      edited(ir, edits), kMark);
}

std::string test_local_bounds(std::string_view ir) {
  IrEdits edits;
  for (const IrFunction& function : IrModule::parse(ir, kMark).functions)
    BoundsTests(function, edits).add();
  return fmt::format("{}declare void {}(i32, i64, i64)\n", edited(ir, edits), kTest);
}

}  // namespace tenure::cc
