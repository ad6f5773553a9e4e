#pragma once

// Finds the lost scalars of C and C++ in clang's code. scalar_notes.h says what they are.

#include <string>
#include <string_view>
#include <vector>

namespace tenure::cc {

/// Added to a command, these make it print that code instead.
std::vector<std::string> flags_to_print_host_code();

/// A header for C and C++ that tells the checker of the scalars which that code loses. It is empty
/// if there are none.
std::string describe_lost_scalars(std::string_view host_code);

}  // namespace tenure::cc
