#pragma once

// No GPU knows where one variable on a stack ends and the next begins, so a checking build tests
// that itself. The optimiser drops each test that it can prove.

#include <optional>
#include <string>
#include <string_view>

namespace tenure::cc {

// Both take and give LLVM's textual IR.

/// A mark keeps an array whole while calls are inlined. The result is empty if there is no array.
std::optional<std::string> mark_local_arrays(std::string_view ir);

/// Removes the marks, and puts a test before each access whose address plainly comes from a marked
/// array.
std::string test_local_bounds(std::string_view ir);

}  // namespace tenure::cc
