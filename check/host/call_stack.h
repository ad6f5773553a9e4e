#pragma once

// The host's call stacks, and their places in the source. Thread-safe.

#include <vector>

#include "check/words/sites.h"
#include "common/dwarf/variables.h"

namespace tenure::check {

/// An address within each instruction, innermost first.
using CallStack = std::vector<uintptr_t>;

/// Whether the code is in one of Tenure's libraries.
bool is_our_code(uintptr_t code);

/// This thread's, without Tenure's frames. It takes some microseconds.
CallStack current_call_stack();

Whereabouts locate(const CallStack& stack);

/// Looks in this thread's frames, innermost first, and then among the variables of their files.
std::optional<NamedData> find_variable(const WantedData& wanted);

}  // namespace tenure::check
