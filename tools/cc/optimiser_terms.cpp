#include "tools/cc/optimiser_terms.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "tools/cc/call_graph.h"

namespace tenure::cc {
namespace {

std::string with_leave_to_optimise(std::string_view attributes) {
  // A null pointer and an endless recursion are to stay mistakes.
  constexpr std::string_view kKeepMistakes =
      R"( null_pointer_is_valid "disable-tail-calls"="true")";
  // The sanitizer has done its work, and its mark would keep the runtime from being inlined.
  const std::string line = replace_all(attributes, " sanitize_thread", "");
  return replace_all(replace_all(line, " noinline ", " "), " optnone", kKeepMistakes);
}

/// A pin does not cover memory that has no other name, and an unset argument would end its caller.
/// Where OpenMP's optimiser finds the start of a kernel, it changes which thread does what.
std::string without_promises(std::string_view code) {
  return replace_all(replace_all(replace_all(code, " noalias ", " "), " noundef ", " "),
                     "@__kmpc_target_init(", "@__tenure_begin_kernel(");
}

/// A kernel is taken to nest parallel regions, which is slower, until it is shown not to.
std::string with_nesting_told(std::string_view variable, const FunctionNames& nesting) {
  constexpr std::string_view kEnvironment = "_kernel_environment";
  constexpr std::string_view kSecondByte = ", i8 1, i8 ";
  std::string_view kernel = IrInstruction::parse(variable).operands.front();
  std::string told(variable);
  if (const size_t at = told.find(kSecondByte); kernel.ends_with(kEnvironment) && at != told.npos) {
    kernel.remove_suffix(kEnvironment.size());
    told[at + kSecondByte.find('1')] = nesting.contains(kernel) ? '1' : '0';
  }
  return told;
}

/// The elements that a line of the module adds to llvm.compiler.used. The optimiser would otherwise
/// know all the uses of a static variable, and see through pins.
std::vector<std::string> elements_to_keep(std::string_view line) {
  if (line.starts_with("@llvm.compiler.used ")) {
    const std::vector<std::string_view> elements = split(between(line, "] [", "], section"), ",");
    return {elements.begin(), elements.end()};
  }
  const IrVariable variable = IrVariable::parse(line);
  if (variable.is_constant || !contains(variable.qualifiers, " internal"))
    return {};
  const std::string_view space = between(variable.qualifiers, "addrspace(", ")");
  return {space.empty() ? fmt::format("ptr {}", variable.name)
                        : fmt::format("ptr addrspacecast (ptr addrspace({}) {} to ptr)", space,
                                      variable.name)};
}

/// Clang puts a variable of omp_const_mem_alloc in constant memory and then stores to it, which
/// works only if the optimiser removes the variable. So it is moved to global memory.
std::string with_writable_variables(std::string_view ir) {
  constexpr std::string_view kInConstantMemory = " = internal addrspace(4) global ";
  std::string text(ir);
  for (const std::string_view line : split(ir, "\n")) {
    if (!line.starts_with('@') || !contains(line, kInConstantMemory))
      continue;
    const std::string_view name = IrVariable::parse(line).name;
    text = replace_all(text, fmt::format("addrspace(4) {} to ptr", name),
                       fmt::format("addrspace(1) {} to ptr", name));
  }
  return replace_all(text, kInConstantMemory, " = internal addrspace(1) global ");
}

}  // namespace

std::string set_optimiser_terms(std::string_view original) {
  const std::string ir = with_writable_variables(original);
  const FunctionNames nesting = find_functions_that_nest(IrModule::parse(ir, ""));
  std::string text;
  std::vector<std::string> kept;
  for (const std::string_view line : split(ir, "\n")) {
    if (line.starts_with('@')) {
      std::ranges::move(elements_to_keep(line), std::back_inserter(kept));
      if (!line.starts_with("@llvm.compiler.used "))
        text += with_nesting_told(line, nesting);
    } else if (line.starts_with("attributes #")) {
      text += with_leave_to_optimise(line);
    } else {
      text += line.starts_with('!') ? std::string(line) : without_promises(line);
    }
    text += '\n';
  }
  if (!kept.empty())
    text += fmt::format(
        "@llvm.compiler.used = appending {}global [{} x ptr] [{}], section \"llvm.metadata\"\n",
        is_for_amd(ir) ? "addrspace(1) " : "", kept.size(), join(kept, ", "));
  return text;
}

}  // namespace tenure::cc
