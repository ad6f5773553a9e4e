#pragma once

#include <filesystem>

#include "tools/cc/request.h"
#include "tools/fc/arguments.h"

namespace tenure::fc {

/// The flags with which that gfortran serves `request`, before the user's own and after them.
struct GfortranFlags {
  /// Fails with what it cannot do, or what the machine lacks.
  static Result<GfortranFlags> plan(const std::filesystem::path& gfortran,
                                    const cc::Request& request);

  Words first;
  Words last;
};

/// In a checking build, gfortran runs each of its steps by way of `tenure fc` with this option.
inline constexpr std::string_view kStep = "--gfortran-step";
/// Runs that step, and adds the notes on lost scalars to what the compiler proper has written.
Result<int> run_gfortran_step(Words words);

}  // namespace tenure::fc
