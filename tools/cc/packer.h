#pragma once

// Between the compilation of a file's device code and that of its host code, clang runs a *packer*
// on the device code. In a checking build a script stands in for that program, and so Tenure can
// pin and optimise the code first (pins.h). Flags alone bring that about, so printed ones do too.

#include <span>
#include <string>

#include "common/base/error.h"
#include "tools/cc/compiler.h"

namespace tenure::cc {

/// The subcommand that the script calls. It is shown to no user.
inline constexpr std::string_view kPackCommand = "pack-for-checking";

/// The name that the compiler looks for.
const char* packer_name(const Compiler& compiler);
std::string script_for_packer(const Compiler& compiler);

/// Takes the script's words: the subcommand, clang, the real packer and its arguments.
Result<int> pack_for_checking(std::span<const std::string> words);

}  // namespace tenure::cc
