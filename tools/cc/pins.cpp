#include "tools/cc/pins.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "devicertl/checking/hints.h"
#include "tools/cc/llvm_text.h"

namespace tenure::cc {
namespace {

/// Packed structures are mostly aligned none the less, and then need not be copied byte by byte.
/// The assembly keeps the two copies from being made one.
constexpr std::string_view kCopyOfPacked = R"(
define internal void @__tenure_copy_packed(ptr %to, ptr %from, i64 %bytes, i1) alwaysinline {
  %a = ptrtoint ptr %to to i64
  %b = ptrtoint ptr %from to i64
  %both = or i64 %a, %b
  %rest = and i64 %both, 3
  %is_aligned = icmp eq i64 %rest, 0
  br i1 %is_aligned, label %words, label %single
words:
  call void asm sideeffect "", ""() nomerge
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 %bytes, i1 false)
  call void asm sideeffect "", ""() nomerge
  ret void
single:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret void
}
)";

std::string as_volatile(const IrInstruction& access) {
  const std::string_view rest = access.after_opcode();
  if (rest.starts_with(" volatile ") || rest.starts_with(" atomic "))
    return std::string(access.text);
  return fmt::format("{} volatile{}", access.text.substr(0, access.text.size() - rest.size()),
                     rest);
}

/// malloc, operator new, and the device runtime's allocators.
bool allocates(const IrInstruction& instruction) {
  const std::string_view callee = instruction.callee();
  return instruction.opcode == "call" &&
         between(instruction.text, "call", "@").ends_with(" ptr ") &&
         (contains(callee, "alloc") || callee.starts_with("@_Zn"));
}

/// `registers` is empty, or ends with a comma. OpenMP's optimiser must know that it calls nothing.
std::string pin(std::string_view type = "void", std::string_view registers = "",
                std::string_view operand = "") {
  return fmt::format(R"(call {} asm sideeffect "", "{}~{{memory}}"({}) {})", type, registers,
                     operand,
                     R"(nomerge nounwind nosync nocallback "llvm.assume"="ompx_no_call_asm")");
}

class Pinner {
 public:
  explicit Pinner(std::string_view ir) : ir_(ir), is_for_amd_(is_for_amd(ir)) {}

  std::string run() && {
    for (const std::string_view line : split(ir_, "\n")) {
      if (line.starts_with("  ")) {
        copy(IrInstruction::parse(trim(line)));
        continue;
      }
      pinned_.append(line) += '\n';
      if (line.starts_with("define "))
        begin_function(IrInstruction::parse(line.substr(line.find('@'))));
      else if (line.starts_with('@') && IrVariable::parse(line).is_constant)
        constants_.insert(IrVariable::parse(line).name);
    }
    return std::move(pinned_) + std::string(copies_packed_ ? kCopyOfPacked : "");
  }

 private:
  using Names = std::set<std::string_view>;
  /// What is known of the present function's values.
  struct Values {
    /// Addresses in its own frame, and in constants.
    Names own;
    Names constant;
    Names parameters;
    /// A region's first two parameters lead to the runtime's numbers for the calling thread. These
    /// are those two, and the variables that they are kept in.
    Names lead_to_own;
    /// The results of pinned loads, and the variables that have been given one.
    Names loaded;
    /// The compiler wrote it to move a reduction's values for the runtime, which is not checked.
    bool serves_runtime = false;
    bool has_announced_load = false;
  };

  void add(std::string_view instruction) { pinned_.append("  ").append(instruction) += '\n'; }
  std::string new_name() { return fmt::format("%pinned.{}", ++names_); }
  char register_for(int bits) const { return is_for_amd_ ? 'v' : bits == 64 ? 'l' : 'r'; }
  /// Pins cover a block only once one of them has seen its address.
  std::string pin_with(std::string_view address) const {
    return pin("void", fmt::format("{},", register_for(64)), fmt::format("ptr {}", address));
  }
  bool is_constant(std::string_view address) const {
    return constants_.contains(address) || values_.constant.contains(address);
  }

  void begin_function(const IrInstruction& header) {
    const std::vector<std::string_view>& names = header.operands;
    values_ = {.parameters = {names.begin() + 1, names.end()},
               .serves_runtime = names.front().starts_with("@_omp_reduction_")};
    if (contains(names.front(), "_omp_outlined") && names.size() > 2)
      values_.lead_to_own = {names[1], names[2]};
  }

  void copy(const IrInstruction& instruction) {
    const std::string_view opcode = instruction.opcode;
    // Where ThreadSanitizer's pass makes a call of an atomic load, clang 19's keeps the load,
    // unused.
    if (opcode == "load" && std::exchange(values_.has_announced_load, false) &&
        instruction.after_opcode().starts_with(" atomic "))
      return add(fmt::format("{} = add i32 0, 0", instruction.result));
    if (instruction.is_call())
      values_.has_announced_load = instruction.callee().starts_with("@__tsan_atomic") &&
                                   instruction.callee().ends_with("_load");
    if (values_.serves_runtime)
      return add(instruction.text);
    if (opcode == "alloca")
      return copy_alloca(instruction);
    if (opcode == "load" || opcode == "store" || opcode == "atomicrmw" || opcode == "cmpxchg")
      return copy_access(instruction);
    if (instruction.callee().starts_with("@llvm.mem"))
      return contains(instruction.text, hints::kUnsetVariable) ? copy_unset_start(instruction)
                                                               : copy_block_access(instruction);
    add(instruction.text);
    if (opcode == "getelementptr" || opcode == "addrspacecast")
      follow_address(instruction);
    else if (allocates(instruction))
      add(pin_with(instruction.result));
  }

  void copy_alloca(const IrInstruction& alloca) {
    values_.own.insert(alloca.result);
    // A packed structure's members can then be read whole.
    const bool is_packed = between(alloca.text, " align ", ",") == "1";
    add(is_packed ? replace_all(alloca.text, " align 1", " align 8") : std::string(alloca.text));
    // A variable that is too narrow to start unset has some value, as on a stack. With none, the
    // code that uses it could vanish.
    if (const int bits = alloca.bits(); (bits == 8 || bits == 16) && alloca.operands.empty())
      add(fmt::format("store i{} {}, ptr {}{}, align {}", bits, 0x5A5A >> (16 - bits),
                      contains(alloca.text, "addrspace(5)") ? "addrspace(5) " : "", alloca.result,
                      bits / 8));
  }

  /// To compute with such a variable may be a finding, so its accesses are pinned like shared ones.
  void copy_unset_start(const IrInstruction& call) {
    values_.own.erase(call.operands[1]);
    add(call.text);
  }

  void follow_address(const IrInstruction& step) {
    // Its other operands are types and indices.
    for (const std::string_view operand : step.operands) {
      if (values_.own.contains(operand))
        values_.own.insert(step.result);
      if (is_constant(operand))
        values_.constant.insert(step.result);
    }
  }

  void copy_access(const IrInstruction& access) {
    const bool is_load = access.opcode == "load";
    const std::string_view address = access.address();
    if (values_.own.contains(address))
      return is_load ? copy_own_load(access) : copy_own_change(access);
    if (is_load && is_constant(address))
      return add(access.text);
    add(pin());
    if (is_load && access.bits() != 0)
      return copy_load_through_pin(access);
    // No pin can hold so wide a value, or keep a store to a constant.
    add(is_load || is_constant(address) ? as_volatile(access) : std::string(access.text));
    add(pin());
  }

  /// A variable that gets a loaded value may get an unset one. To compute with that is a finding,
  /// so the optimiser must not do it ahead of the program's tests.
  void copy_own_load(const IrInstruction& load) {
    if (values_.loaded.contains(load.address()) && load.bits() != 0)
      return copy_load_through_pin(load);
    if (values_.lead_to_own.contains(load.address()))
      values_.own.insert(load.result);
    add(load.text);
  }

  void copy_own_change(const IrInstruction& change) {
    const std::string_view value = change.operands.front();
    if (values_.loaded.contains(value))
      values_.loaded.insert(change.address());
    if (values_.lead_to_own.contains(value))
      values_.lead_to_own.insert(change.address());
    // The checker takes an unset byte or two as used, unless it sees them stored.
    const bool may_be_unset = values_.loaded.contains(value) || values_.parameters.contains(value);
    const bool is_narrow = change.bits() == 8 || change.bits() == 16;
    add(may_be_unset && is_narrow ? as_volatile(change) : std::string(change.text));
  }

  void copy_load_through_pin(const IrInstruction& load) {
    values_.loaded.insert(load.result);
    // Where the compiler makes one of a load and its use, that may get the line of either.
    const std::string_view line = load.debug_record();
    const auto define = [&](std::string_view name, std::string_view operation) {
      const bool lacks_line = !line.empty() && !contains(operation, "!dbg ");
      add(fmt::format("{} = {}{}", name, operation,
                      lacks_line ? fmt::format(", !dbg {}", line) : ""));
      return std::string(name);
    };
    const auto passed = [&](std::string_view type, std::string_view value) {
      return pin(type, fmt::format("={},0,", register_for(load.bits())),
                 fmt::format("{} {}", type, value));
    };
    const std::string_view type = load.type();
    const std::string loaded = define(new_name(), fmt::format("load{}", load.after_opcode()));
    if (load.bits() >= 32) {
      define(load.result, passed(type, loaded));
      return;
    }
    const std::string wide = define(new_name(), fmt::format("zext {} {} to i32", type, loaded));
    define(load.result,
           fmt::format("trunc i32 {} to {}", define(new_name(), passed("i32", wide)), type));
  }

  void copy_block_access(const IrInstruction& call) {
    constexpr std::string_view kCopy = "@llvm.memcpy.p0.p0.i64";
    const std::string_view arguments = between(call.text, "(", ", i1 ");
    const std::vector<std::string_view> pointers =
        IrInstruction::parse(arguments.substr(0, arguments.rfind(", i"))).operands;
    if (std::ranges::all_of(pointers, [&](std::string_view pointer) {
          return values_.own.contains(pointer) || is_constant(pointer);
        }))
      return add(call.text);
    const bool is_packed = call.callee() == kCopy && contains(arguments, " align 1 ");
    copies_packed_ |= is_packed;
    add(pin());
    add(is_packed ? replace_all(call.text, kCopy, "@__tenure_copy_packed")
                  : std::string(call.text));
    // Of a copy into the thread's own variable, the parts that are not used would vanish.
    const std::string_view to = pointers.front();
    const bool is_generic = to.starts_with('%') && !contains(between(arguments, "", to), "(");
    add(is_generic ? pin_with(to) : pin());
  }

  const std::string_view ir_;
  const bool is_for_amd_;
  std::string pinned_;
  Names constants_;
  Values values_;
  bool copies_packed_ = false;
  uint64_t names_ = 0;
};

}  // namespace

std::string pin_accesses(std::string_view ir) { return Pinner(ir).run(); }

}  // namespace tenure::cc
