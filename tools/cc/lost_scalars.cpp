#include "tools/cc/lost_scalars.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "tools/cc/llvm_text.h"
#include "tools/cc/scalar_notes.h"

namespace tenure::cc {
namespace {

constexpr std::string_view kRegionPrefix = "@__omp_offloading_";
/// They read what their first argument points to. Any other function may set it.
constexpr std::string_view kSendingCalls[] = {"@MPI_Allreduce", "@MPI_Reduce", "@MPI_Send",
                                              "@MPI_Isend",     "@MPI_Gather", "@MPI_Allgather",
                                              "@fwrite"};

/// clang passes a scalar as a word, by way of a variable called NAME.casted.
bool is_passing(const IrInstruction& instruction) {
  return instruction.opcode == "store" &&
         instruction.address().find(".casted") != std::string_view::npos;
}

/// The load whose value, perhaps converted, a store stores.
const IrInstruction* source_of(const IrFunction& function, const IrInstruction& store) {
  const IrInstruction* step = &store;
  while (step != nullptr && step->opcode != "load")
    step = step->opcode == "phi" || step->operands.empty()
               ? nullptr
               : function.definition_of(step->operands.front());
  return step;
}

/// A variable, or what a parameter refers to.
struct Storage {
  std::string_view name;
  bool is_referred_to = false;

  bool operator==(const Storage&) const = default;
};

/// A pointer that is set once, as a reference is, stands for what it points to.
const IrInstruction* binding_of(const IrFunction& function, std::string_view pointer) {
  const IrInstruction* const store = function.only_store_to(pointer);
  return store != nullptr && store->operands.size() == 2 && !pointer.ends_with(".addr") &&
                 store->text.starts_with("store ptr") &&
                 function.definition_of(pointer) != nullptr &&
                 function.definition_of(pointer)->opcode == "alloca"
             ? store
             : nullptr;
}

Storage storage_at(const IrFunction& function, std::string_view address) {
  // A pointer may have been set from itself.
  for (int steps = 0; steps < 8; ++steps) {
    const IrInstruction* const load = function.definition_of(address);
    if (load == nullptr || !load->text.substr(load->result.size()).starts_with(" = load ptr"))
      break;
    const IrInstruction* const binding = binding_of(function, load->address());
    if (binding == nullptr)
      return {load->address(), true};
    address = binding->operands.front();
  }
  return {address};
}

/// The compiler makes a function of each construct within a region, and gives its parameters the
/// variables' names.
const IrInstruction* find_write(const IrModule& module, const IrFunction& region,
                                std::string_view parameter) {
  const std::string slot = fmt::format("{}.addr", parameter);
  for (const IrFunction& function : module.functions) {
    const std::string_view name = function.name();
    const IrInstruction* const variable = function.definition_of(slot);
    if (variable == nullptr || !name.starts_with(region.name()) ||
        std::string_view("._").find(name.substr(region.name().size(), 1)) == std::string_view::npos)
      continue;
    const Storage copy{slot, variable->text.find("alloca ptr") != std::string_view::npos};
    // Only `firstprivate` makes a directive of its own take a value.
    if (!copy.is_referred_to &&
        module.debug_field(function.header, "line") != module.debug_field(region.header, "line"))
      continue;
    for (const IrInstruction& each : function.body)
      if (each.opcode != "load" && storage_at(function, each.address()) == copy &&
          each.operands.front() != parameter)
        return &each;
  }
  return nullptr;
}

Effect effect_of(const IrFunction& function, const IrInstruction& instruction, Storage variable) {
  const auto is_it = [&](std::string_view address) {
    return storage_at(function, address) == variable;
  };
  const std::vector<std::string_view>& operands = instruction.operands;
  if (instruction.opcode == "load")
    return is_it(instruction.address()) ? Effect::kReads : Effect::kNone;
  // What a function leaves in its caller's variable is meant for the caller.
  if (instruction.opcode == "ret")
    return variable.is_referred_to && function.name().find("omp_outlined") == std::string_view::npos
               ? Effect::kReads
               : Effect::kNone;
  if (instruction.opcode == "store" && binding_of(function, instruction.address()) == &instruction)
    return Effect::kNone;
  if (instruction.is_call() && operands.size() > 1 && is_it(operands[1]) &&
      std::ranges::count(kSendingCalls, operands[0]) != 0)
    return Effect::kReads;
  return std::ranges::any_of(operands, is_it) ? Effect::kMaySet : Effect::kNone;
}

const IrInstruction* find_read_after(const IrFunction& function, size_t call, Storage variable) {
  // What is only passed to another region is not read by the host.
  std::set<const IrInstruction*> passed;
  for (const IrInstruction& each : function.body)
    if (is_passing(each))
      passed.insert(source_of(function, each));
  const std::optional<size_t> read = find_read(
      call,
      [&](size_t at) {
        const IrInstruction& each = function.body[at];
        return passed.contains(&each) ? Effect::kNone : effect_of(function, each, variable);
      },
      [&](size_t at) { return function.successors_of(at); });
  return read ? &function.body[*read] : nullptr;
}

/// IR writes a backslash twice, and other odd bytes as \22.
std::string unquoted(std::string_view quoted) {
  std::string text;
  for (size_t at = 1; at + 1 < quoted.size(); ++at) {
    const bool is_escaped = quoted[at] == '\\';
    at += is_escaped ? 1 : 0;
    if (!is_escaped || quoted[at] == '\\')
      text += quoted[at];
    else
      text += static_cast<char>(std::stoi(std::string(quoted.substr(at++, 2)), nullptr, 16));
  }
  return text;
}

void describe_call(const IrModule& module, const IrFunction& caller, size_t call,
                   std::vector<ScalarNote>& notes) {
  const std::vector<std::string_view>& arguments = caller.body[call].operands;
  const auto region = std::ranges::find(module.functions, arguments.front(), &IrFunction::name);
  if (region == module.functions.end())
    return;
  const std::string_view file =
      module.field(module.debug_field(region->header, "file"), "filename");
  const auto position_of = [&](const IrInstruction& instruction) {
    const auto number = [&](std::string_view name) {
      return static_cast<int>(parse_integer(module.debug_field(instruction, name)).value_or(0));
    };
    return Position{number("line"), number("column")};
  };
  for (const std::string_view argument : arguments) {
    const IrInstruction* const word = caller.definition_of(argument);
    const IrInstruction* const store =
        word != nullptr ? caller.only_store_to(word->address()) : nullptr;
    const IrInstruction* const load =
        store != nullptr && is_passing(*store) ? source_of(caller, *store) : nullptr;
    const IrInstruction* const read =
        load == nullptr || file.empty()
            ? nullptr
            : find_read_after(caller, call, storage_at(caller, load->address()));
    if (read == nullptr)
      continue;
    const std::string_view parameter = word->address().substr(0, word->address().rfind(".casted"));
    if (const IrInstruction* const write = find_write(module, *region, parameter))
      notes.push_back({std::string(parameter.substr(1)), unquoted(file),
                       position_of(region->header).line, position_of(*write), position_of(*read)});
  }
}

}  // namespace

std::vector<std::string> flags_to_print_host_code() {
  return {"-fsyntax-only",
          "--offload-host-only",
          "-fno-discard-value-names",
          "-w",
          "-Xclang=-emit-llvm",
          "-Xclang=-disable-llvm-passes",
          "-Xclang=-o",
          "-Xclang=-"};
}

std::string describe_lost_scalars(std::string_view host_code) {
  std::vector<ScalarNote> notes;
  // Each source file of the command has a module.
  for (size_t end = 0; !host_code.empty(); host_code.remove_prefix(end)) {
    end = std::min(host_code.find("\n; ModuleID"), host_code.size() - 1) + 1;
    const IrModule module = IrModule::parse(host_code.substr(0, end), kRegionPrefix);
    // The host calls the region's function if no device takes it, and then goes on as it would
    // have.
    for (const IrFunction& caller : module.functions)
      for (size_t at = 0; at < caller.body.size(); ++at)
        if (const IrInstruction& each = caller.body[at];
            each.is_call() && !each.operands.empty() &&
            each.operands.front().starts_with(kRegionPrefix) &&
            !caller.name().starts_with(kRegionPrefix))
          describe_call(module, caller, at, notes);
  }
  if (notes.empty())
    return "";
  return fmt::format("#pragma GCC system_header\n#ifndef __ASSEMBLER__\n__asm__(\"{}\");\n#endif\n",
                     as_assembly(notes, R"(\")"));
}

}  // namespace tenure::cc
