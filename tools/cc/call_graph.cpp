#include "tools/cc/call_graph.h"

#include <algorithm>
#include <utility>

#include "common/base/substrings.h"

namespace tenure::cc {
namespace {

bool begins_region(std::string_view callee) { return callee.starts_with("@__kmpc_parallel"); }

/// The compiler's and the device runtime's own functions, but for those that call the program's.
bool is_of_library(std::string_view callee) {
  constexpr std::string_view kPrefixes[] = {"@__",     "@llvm.", "@omp_", "@printf", "@vprintf",
                                            "@malloc", "@free",  "@_Zn",  "@_Zd"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return callee.starts_with(prefix); }) &&
         !contains(callee, "task");
}

/// The functions that may reach a call of the library for which `counts` is true.
template <class Counts>
FunctionNames find_callers(const IrModule& module, Counts counts) {
  FunctionNames defined;
  for (const IrFunction& function : module.functions)
    defined.insert(function.name());
  FunctionNames found;
  const auto reaches = [&](const IrInstruction& call) {
    const std::string_view callee = call.callee();
    if (defined.contains(callee))
      return found.contains(callee);
    return !callee.empty() && (!is_of_library(callee) || counts(call));
  };
  for (bool has_grown = true; std::exchange(has_grown, false);)
    for (const IrFunction& function : module.functions)
      if (!found.contains(function.name()) && std::ranges::any_of(function.body, reaches))
        has_grown = found.insert(function.name()).second;
  return found;
}

}  // namespace

FunctionNames find_functions_that_meet(const IrModule& module) {
  return find_callers(module, [](const IrInstruction& call) {
    const std::string_view callee = call.callee();
    return begins_region(callee) || contains(callee, "barrier") ||
           callee.starts_with("@llvm.nvvm.bar");
  });
}

FunctionNames find_functions_that_nest(const IrModule& module) {
  // The runtime lays its threads out by that answer in a kernel with locks too.
  const auto has_locks = [](const IrInstruction& call) { return contains(call.callee(), "_lock"); };
  // flang leaves the calls of a loop's body to the runtime.
  const auto passes_one_of = [](const IrInstruction& call, const FunctionNames& names) {
    return std::ranges::any_of(call.operands, [&](auto name) { return names.contains(name); });
  };
  const FunctionNames forking = find_callers(module, [&](const IrInstruction& call) {
    return begins_region(call.callee()) || has_locks(call) || contains(call.callee(), "_loop_");
  });
  return find_callers(module, [&](const IrInstruction& call) {
    return has_locks(call) || passes_one_of(call, forking);
  });
}

}  // namespace tenure::cc
