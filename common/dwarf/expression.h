#pragma once

// DWARF's expressions, worked out in this very process.

#include <elfutils/libdw.h>

#include <array>
#include <cstdint>
#include <optional>

namespace tenure {

/// A call that has not returned, or for a global variable just a loaded file.
struct StackFrame {
  /// Where the file is loaded.
  uint64_t bias = 0;
  /// An address within the frame's present instruction.
  uint64_t code = 0;
  /// The stack pointer from before the call.
  uint64_t start = 0;
  /// By DWARF's numbers. Only those that a call preserves are known.
  std::array<std::optional<uint64_t>, 16> registers;
  /// What the function's variables count from.
  std::optional<uint64_t> base;
};

struct Evaluated {
  uint64_t number;
  /// The variable is not in memory, and the number is its value.
  bool is_value = false;
};

/// There is no result if the attribute is null, says nothing for this instruction, or needs what is
/// not known. `object` is the address of the descriptor that it is about.
std::optional<Evaluated> evaluate(Dwarf_Attribute* attribute, const StackFrame& frame,
                                  uint64_t object = 0);

/// The number in up to eight bytes, with its sign. Any address may be tried.
std::optional<int64_t> peek(uint64_t address, size_t bytes = sizeof(int64_t));

}  // namespace tenure
