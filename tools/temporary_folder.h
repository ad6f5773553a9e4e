#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "common/ownership/system.h"

namespace tenure::tool {

struct RemoveFolder {
  void operator()(const std::filesystem::path* folder) const {
    std::error_code ignored;
    std::filesystem::remove_all(*folder, ignored);
    delete folder;
  }
};

/// Removes the folder with all that is in it.
using TemporaryFolder = std::unique_ptr<const std::filesystem::path, RemoveFolder>;

inline Result<TemporaryFolder> make_temporary_folder() {
  std::string name = std::filesystem::temp_directory_path() / "tenure-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    return fail_with_errno("making a temporary folder");
  return TemporaryFolder(new std::filesystem::path(name));
}

}  // namespace tenure::tool
