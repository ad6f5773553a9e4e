#pragma once

#include <span>
#include <string>

#include "common/base/error.h"
#include "tools/cc/plan.h"

namespace tenure::cc {

/// A program in PATH, or empty if there is none.
std::filesystem::path locate(const std::string& name);

/// The clangs, in the order in which they are tried.
std::vector<std::filesystem::path> compilers_in_path();

struct Choice {
  Compiler compiler;
  std::vector<Target> targets;
  Plan plan;
};

/// Takes the newest clang that lacks nothing, and with no --for the first GPU that it can build
/// for.
Result<Choice> choose(const Request& request);

/// It compiles the device runtime if need be, and sets the variables that the command needs.
Result<std::vector<std::string>> command_for(const Request& request, const Choice& choice);

/// The bitcode that flang's code for such a device needs in each file. See devicertl/fortran.
Result<std::filesystem::path> fortran_library(const Compiler& compiler, Vendor vendor);

/// `tenure cc` and `tenure c++`, with which `words` start. It replaces this process with the
/// compiler, so a result is either that of --print-flags or the status for a failure to start it.
Result<int> compile(std::span<const std::string> words);

}  // namespace tenure::cc
