#include "tools/cc/llvm_text.h"

#include <algorithm>

#include "common/base/substrings.h"
#include "common/base/text.h"

namespace tenure::cc {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kEndsOfBlocks[] = {"br",  "switch", "invoke",
                                              "ret", "resume", "unreachable"};

/// From `start` to the first of `ends` that is not between quotes.
std::string_view token_at(std::string_view text, size_t start, std::string_view ends) {
  size_t end = start;
  for (bool is_quoted = false; end < text.size() && (is_quoted || ends.find(text[end]) == kNowhere);
       ++end)
    is_quoted ^= text[end] == '"';
  return text.substr(start, end - start);
}

IrFunction parse_function(std::string_view text) {
  IrFunction function;
  for (const std::string_view line : split(text, "\n")) {
    if (trim(line).starts_with("#dbg_"))
      continue;
    if (line.starts_with("define ")) {
      // The return type may have a name too.
      function.header = IrInstruction::parse(line.substr(line.find('@')));
    } else if (line.starts_with("   ") && !function.body.empty()) {
      // The rest of a switch or an invoke.
      std::ranges::copy(IrInstruction::parse(trim(line)).operands,
                        std::back_inserter(function.body.back().operands));
    } else if (line.starts_with(' ')) {
      const IrInstruction& added = function.body.emplace_back(IrInstruction::parse(trim(line)));
      if (!added.result.empty())
        function.definitions.emplace(added.result, function.body.size() - 1);
      else if (added.opcode == "store")
        function.stores.emplace(added.address(), function.body.size() - 1);
    } else {
      function.blocks.emplace(token_at(line, 0, ":"), function.body.size());
    }
  }
  return function;
}

}  // namespace

int bits_of(std::string_view type) {
  constexpr std::pair<std::string_view, int> kTypes[] = {
      {"i8", 8}, {"i16", 16}, {"i32", 32}, {"float", 32}, {"i64", 64}, {"double", 64}, {"ptr", 64}};
  for (const auto& [name, bits] : kTypes)
    if (name == type)
      return bits;
  return 0;
}

bool is_array_of_data(std::string_view type) {
  return type.starts_with('[') && type.ends_with(']') && !type.ends_with(" x ptr]");
}

IrInstruction IrInstruction::parse(std::string_view line) {
  IrInstruction instruction{.text = line};
  if (line.starts_with('%')) {
    instruction.result = token_at(line, 0, " ");
    line = trim(line.substr(line.find('=', instruction.result.size()) + 1));
  }
  instruction.opcode = token_at(line, 0, " ");
  for (size_t at = 0; (at = line.find_first_of("%@", at)) != kNowhere;) {
    const std::string_view name = token_at(line, at, " ,()]");
    at += name.size();
    instruction.operands.push_back(name);
  }
  return instruction;
}

std::string_view IrInstruction::callee() const {
  const auto found = std::ranges::find_if(operands, [&](std::string_view name) {
    return name.end() != text.end() && *name.end() == '(';
  });
  return is_call() && found != operands.end() ? *found : std::string_view();
}

std::string_view IrInstruction::address() const {
  if (operands.empty())
    return {};
  if (opcode == "load" || opcode == "store")
    return operands.back();
  return opcode == "atomicrmw" || opcode == "cmpxchg" ? operands.front() : std::string_view();
}

std::string_view IrInstruction::type() const {
  const std::string_view rest = trim(after_opcode());
  return rest.substr(0, rest.find(opcode == "store" ? ' ' : ','));
}

std::string_view IrInstruction::debug_record() const {
  return token_at(between(text, "!dbg ", ","), 0, " ");
}

IrVariable IrVariable::parse(std::string_view line) {
  const std::string_view name = token_at(line, 0, " ");
  line.remove_prefix(name.size());
  const size_t global = line.find(" global ");
  const size_t end = std::min(global, line.find(" constant "));
  return {name, line.substr(0, end), global == kNowhere || end != global};
}

const IrInstruction* IrFunction::definition_of(std::string_view value) const {
  const auto found = definitions.find(value);
  return found != definitions.end() ? &body[found->second] : nullptr;
}

const IrInstruction* IrFunction::only_store_to(std::string_view address) const {
  return stores.count(address) == 1 ? &body[stores.find(address)->second] : nullptr;
}

std::vector<size_t> IrFunction::successors_of(size_t at) const {
  std::vector<size_t> next;
  if (std::ranges::count(kEndsOfBlocks, body[at].opcode) == 0)
    next.push_back(at + 1);
  else
    for (const std::string_view operand : body[at].operands)
      if (const auto block = blocks.find(operand.substr(1)); block != blocks.end())
        next.push_back(block->second);
  std::erase(next, body.size());
  return next;
}

std::string edited(std::string_view ir, const IrEdits& edits) {
  std::string result;
  const char* copied = ir.data();
  for (const auto& [line, text] : edits) {
    result.append(copied, line).append(text);
    copied = std::find(line, ir.end(), '\n');
  }
  return result.append(copied, ir.end());
}

bool is_for_amd(std::string_view ir) { return contains(ir, "\ntarget triple = \"amdgcn"); }

IrModule IrModule::parse(std::string_view text, std::string_view word) {
  IrModule module;
  for (size_t start = 0; (start = text.find("\ndefine ", start)) != kNowhere;) {
    const size_t end = text.find("\n}", start);
    if (const std::string_view one = text.substr(start, end - start); one.find(word) != kNowhere)
      module.functions.push_back(parse_function(one));
    start = end;
  }
  if (!module.functions.empty())
    for (const std::string_view line : split(text, "\n"))
      if (line.starts_with('!'))
        module.records.emplace(token_at(line, 0, " "), line);
  return module;
}

std::string_view IrModule::debug_field(const IrInstruction& instruction,
                                       std::string_view name) const {
  return field(instruction.debug_record(), name);
}

std::string_view IrModule::field(std::string_view record, std::string_view name) const {
  const auto found = records.find(record);
  if (found == records.end())
    return {};
  const std::string_view text = found->second;
  for (size_t at = text.find('(') + 1; at < text.size();) {
    const std::string_view pair = token_at(text, at, ",)");
    if (const size_t colon = pair.find(':'); trim(pair.substr(0, colon)) == name)
      return trim(pair.substr(colon + 1));
    at += pair.size() + 1;
  }
  return {};
}

}  // namespace tenure::cc
