#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/base/error.h"
#include "tools/supervisor.h"
#include "tools/temporary_folder.h"

namespace tenure::tool {

/// Whether `tenure check` takes this word for a file to compile, and not for a program.
bool is_source_file(const std::filesystem::path& path);

/// How to build such a file for checking by hand, as in "with `tenure cc --check`".
std::string how_to_build(const std::filesystem::path& source);

/// A checking build of one source file. It owns the temporary folder that holds the program.
class SourceProgram {
 public:
  /// The result is how the compiler ended. `targets` is as for `tenure cc --for`.
  Result<Ending> build(const std::filesystem::path& source,
                       const std::optional<std::string>& targets);
  const std::filesystem::path& path() const { return program_; }

 private:
  TemporaryFolder folder_;
  std::filesystem::path program_;
};

}  // namespace tenure::tool
