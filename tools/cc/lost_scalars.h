#pragma once

// A region gets a scalar that it does not map by value. If it sets its copy, and the host then
// reads the variable, the program has forgotten a map.
//
// No run can show that: the copy lives in registers, and the optimiser knows the host's value and
// removes the read. So a checking build looks for it in clang's unoptimised code for the host,
// which holds each region too. The checker reports it when the region runs.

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
