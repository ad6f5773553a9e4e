#pragma once

// As much of LLVM's textual IR as a checking build's edits need. All views point into the text.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::cc {

/// Zero unless the type fits one register.
int bits_of(std::string_view type);
/// Arrays of pointers do not count, since the compiler makes such lists for the runtime.
bool is_array_of_data(std::string_view type);

struct IrInstruction {
  /// `line` has no indentation.
  static IrInstruction parse(std::string_view line);

  /// "%3", or empty.
  std::string_view result;
  std::string_view opcode;
  /// The names that it mentions, with their sigils, in order.
  std::vector<std::string_view> operands;
  std::string_view text;

  bool is_call() const { return opcode == "call" || opcode == "invoke"; }
  /// A function, or a value for a call through a pointer. It is empty for anything but a call.
  std::string_view callee() const;
  /// Of a load, a store or an atomic update. It is empty for anything else.
  std::string_view address() const;
  /// Of a load, a store or an alloca. A volatile or an atomic access has none that fits a register.
  std::string_view type() const;
  int bits() const { return bits_of(type()); }
  /// Such as "!12". It is empty if the instruction has no line.
  std::string_view debug_record() const;
  std::string_view after_opcode() const { return text.substr(opcode.end() - text.begin()); }
};

struct IrVariable {
  /// Takes a line of the module that begins with "@".
  static IrVariable parse(std::string_view line);

  std::string_view name;
  /// Its linkage, its address space and their like.
  std::string_view qualifiers;
  /// An alias counts as one.
  bool is_constant = false;
};

struct IrFunction {
  /// Its result is empty, and its operands are its own name and then its parameters'.
  IrInstruction header;
  std::vector<IrInstruction> body;
  /// Where each block begins in the body, by its name without a sigil.
  std::map<std::string_view, size_t> blocks;
  /// Where in the body each value is made, and each address is stored to.
  std::map<std::string_view, size_t> definitions;
  std::multimap<std::string_view, size_t> stores;

  std::string_view name() const { return header.operands.front(); }
  const IrInstruction* definition_of(std::string_view value) const;
  /// Null unless exactly one instruction stores there.
  const IrInstruction* only_store_to(std::string_view address) const;
  /// The places in the body that can come next.
  std::vector<size_t> successors_of(size_t at) const;
};

/// What takes the place of some instructions, by where they begin in the text.
using IrEdits = std::map<const char*, std::string>;
std::string edited(std::string_view ir, const IrEdits& edits);

bool is_for_amd(std::string_view ir);

struct IrModule {
  /// It keeps only the functions whose text holds `word`.
  static IrModule parse(std::string_view text, std::string_view word);

  /// A field of the instruction's or function's debug record, such as "line". It may be empty.
  std::string_view debug_field(const IrInstruction& instruction, std::string_view name) const;
  /// The same of a record such as "!12". A string keeps its quotes.
  std::string_view field(std::string_view record, std::string_view name) const;

  std::vector<IrFunction> functions;
  std::map<std::string_view, std::string_view> records;
};

}  // namespace tenure::cc
