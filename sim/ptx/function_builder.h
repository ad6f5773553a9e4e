#pragma once

#include <deque>
#include <forward_list>
#include <unordered_map>
#include <vector>

#include "sim/ptx/flow_order.h"
#include "sim/ptx/linker.h"

namespace tenure::sim::ptx {

/// What a name stands for: the value in `slot`, plus `offset`.
struct Value {
  Slot slot;
  uint64_t offset = 0;
  Space space = Space::kRegister;  ///< Of the variable whose address this is.
  bool is_predicate = false;
  uint32_t bytes = 0;     ///< Of a variable in the frame.
  uint32_t elements = 1;  ///< Of a vector register, which has a slot for each.
};

/// Turns one function's statements into code. It keeps the scopes, and gives out registers and
/// frame memory; Decoder knows the instructions. Its errors are Rejections.
class FunctionBuilder {
 public:
  FunctionBuilder(Linker& linker, const syntax::Function& source, Function& function)
      : linker_(linker), source_(source), function_(function) {}

  void build();

  Value resolve(std::string_view name);
  /// Null if `name` is no function's, or something in a scope hides it.
  const Function* find_function(std::string_view name);
  std::span<const syntax::Operand> find_branch_targets(std::string_view name) const;

  Instruction& append(const Instruction& instruction);
  /// These three describe the instruction appended last. After the first, others may run next.
  void end_block() { starts_block_ = true; }
  void jump_to(std::string_view label, bool is_conditional = false);
  void leave_function();

  Linker& linker() { return linker_; }
  Function& function() { return function_; }
  bool is_kernel() const { return source_.is_kernel; }

 private:
  struct PendingJump {
    size_t from;
    std::string_view label;
    bool may_fall_through;
  };
  struct Scope {
    uint32_t frame_start = 0;
    std::unordered_map<std::string_view, Value> names;
    /// Registers get their slots when they are first used, since compilers declare far more.
    std::unordered_map<std::string_view, const syntax::Variable*> registers;
    std::unordered_map<std::string_view, size_t> labels;
    std::unordered_map<std::string_view, const syntax::BranchTargets*> branch_targets;
    std::vector<PendingJump> jumps;
    std::forward_list<std::string> made_names;  ///< Those that are not in the text.
  };

  void declare_parameters();
  void add(const syntax::Instruction& instruction);
  void add(const syntax::Variable& variable);
  void add(const syntax::Label& label);
  void add(const syntax::BranchTargets& targets);
  void add(syntax::ScopeStart);
  void add(syntax::ScopeEnd);
  void add_numbered(syntax::Variable variable);
  Field add_to_frame(const syntax::Variable& variable);
  const Value* find_in_scopes(std::string_view name);
  Value value_of(Linker::Symbol symbol);

  Linker& linker_;
  const syntax::Function& source_;
  Function& function_;
  std::deque<Scope> scopes_;  ///< The innermost first.
  std::vector<Jump> jumps_;
  uint32_t frame_top_ = 0;
  uint32_t line_ = 0;
  bool starts_block_ = true;
};

}  // namespace tenure::sim::ptx
