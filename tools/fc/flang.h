#pragma once

// Builds with flang. Its driver takes one kind of device, cannot optimise NVIDIA's code at the
// link, and has no sanitizers. So flang only translates, for the host and for each device, and its
// IR takes the place of a C file in the steps that `tenure cc` would run.

#include <filesystem>

#include "tools/cc/compile.h"
#include "tools/fc/arguments.h"

namespace tenure::fc {

inline constexpr int kFlangVersion = 22;

class Flang {
 public:
  /// Fails with what the machine lacks.
  static Result<Flang> prepare(const std::filesystem::path& path, const cc::Request& request);

  /// It may replace this process, and leaves files in `folder`, which is the caller's to remove.
  Result<int> build(const std::filesystem::path& folder) const;

 private:
  Flang(std::filesystem::path path, cc::Request request, cc::Choice clang);

  Result<Words> clang_with(Words arguments) const;
  Status compile(const Arguments::Source& source, const std::filesystem::path& folder,
                 const std::filesystem::path& object) const;

  std::filesystem::path path_;
  cc::Request request_;
  Arguments arguments_;
  cc::Choice clang_;
};

}  // namespace tenure::fc
