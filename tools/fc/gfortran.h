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

}  // namespace tenure::fc
