#pragma once

// A PTX module as it was written. Names are views of its text.

#include <cstddef>
#include <filesystem>
#include <map>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/ptx/types.h"

namespace tenure::sim::ptx::syntax {

struct Operand {
  enum class Kind : uint8_t {
    kName,     ///< name, !name or name+number
    kNumber,   ///< number
    kAddress,  ///< [name+number], or [number]
    kVector,   ///< {parts}
    kList,     ///< (parts)
    kPair,     ///< part|part
  };

  Kind kind = Kind::kName;
  bool negated = false;
  std::string_view name;
  Number number;
  std::vector<Operand> parts;
};

struct Instruction {
  std::string_view opcode;  ///< With its modifiers: "ld.global.u32".
  std::string_view guard;
  bool guard_negated = false;
  std::vector<Operand> operands;
};

enum class Linkage : uint8_t { kInternal, kExtern, kWeak, kVisible };

/// The address of a symbol, within an initialiser.
struct Reference {
  uint64_t offset = 0;
  std::string_view name;
  uint64_t addend = 0;
  unsigned shift = 0;  ///< Of the byte that a mask selects.
};

struct Variable {
  std::string_view name;
  Linkage linkage = Linkage::kInternal;
  Space space = Space::kGlobal;
  Type type = Type::kB8;
  bool is_managed = false;
  uint32_t alignment = 1;
  uint32_t register_count = 0;  ///< N in "%r<N>".
  uint64_t bytes = 0;           ///< Zero for "name[]".
  std::vector<std::byte> initial;
  std::vector<Reference> references;
};

struct Label {
  std::string_view name;
};
/// "name: .branchtargets a, b;"
struct BranchTargets {
  std::string_view name;
  std::vector<Operand> labels;
};
struct ScopeStart {};
struct ScopeEnd {};

struct Statement {
  uint32_t line = 0;
  std::variant<Instruction, Variable, Label, BranchTargets, ScopeStart, ScopeEnd> content;
};

struct Function {
  std::string_view name;
  Linkage linkage = Linkage::kInternal;
  bool is_kernel = false;
  uint64_t most_threads = 0;    ///< From .maxntid or .reqntid, or zero.
  uint32_t most_registers = 0;  ///< From .maxnreg, or zero.
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::vector<Statement> body;  ///< With its outer braces, so it is empty only in a declaration.
};

struct SourceLine {
  uint64_t file = 0;
  int line = 0;
  int column = 0;
  uint32_t inlined_at = 0;  ///< The line of the call's own .loc, which comes earlier; or zero.
};

struct Module {
  int version = 0;          ///< 78 for PTX 7.8.
  int architecture = 0;     ///< 80 for sm_80.
  char suffix = 0;          ///< The a of sm_90a, or zero.
  uint32_t first_line = 0;  ///< That of its .version.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::map<std::string_view, std::string_view> aliases;
  std::map<uint64_t, std::filesystem::path> files;
  std::map<uint32_t, SourceLine> locations;  ///< By the line of each .loc.
};

}  // namespace tenure::sim::ptx::syntax
