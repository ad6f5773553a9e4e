#include "sim/ptx/waiting_loops.h"

#include <algorithm>
#include <unordered_map>

namespace tenure::sim::ptx {
namespace {

bool is_volatile(std::string_view opcode) {
  return std::ranges::any_of(std::array{".volatile.", ".cg.", ".cv."}, [&](const char* modifier) {
    return opcode.find(modifier) != std::string_view::npos;
  });
}

}  // namespace

bool may_wait_on_volatile(const syntax::Function& function) {
  /// The volatile accesses that come before some place in the text.
  struct Counts {
    size_t loads = 0;
    size_t stores = 0;
  };
  Counts counts;
  std::unordered_map<std::string_view, Counts> labels;
  for (const syntax::Statement& statement : function.body) {
    if (const auto* const label = std::get_if<syntax::Label>(&statement.content))
      labels[label->name] = counts;
    const auto* const instruction = std::get_if<syntax::Instruction>(&statement.content);
    if (instruction == nullptr)
      continue;
    const std::string_view opcode = instruction->opcode;
    counts.loads += opcode.starts_with("ld.") && is_volatile(opcode);
    counts.stores += opcode.starts_with("st.") && is_volatile(opcode);
    if (!opcode.starts_with("bra") || instruction->operands.empty())
      continue;
    if (const auto start = labels.find(instruction->operands[0].name);
        start != labels.end() && counts.loads > start->second.loads &&
        counts.stores == start->second.stores)
      return true;
  }
  return !function.is_kernel && counts.loads != 0 && counts.stores == 0;
}

}  // namespace tenure::sim::ptx
