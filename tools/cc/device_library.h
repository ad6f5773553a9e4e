#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "tools/cc/compiler.h"
#include "tools/cc/target.h"

namespace tenure::cc {

/// The flag by which clang finds the device runtime that it copies into each file.
std::string bitcode_path_flag(Vendor vendor, const std::filesystem::path& path);

/// Code from devicertl/, as one compiler needs it for some GPUs. It is bitcode for no particular
/// processor, so it serves all of a vendor's.
struct DeviceLibrary {
  enum class Form {
    kAtLink,      ///< The runtime, as an archive that is optimised together with the program.
    kInEachFile,  ///< The runtime, for a build without LTO. Its state cannot be optimised away.
    kLibcAlone,   ///< Only printf and its like, for each file of a program with LLVM's runtime.
    kForFortran,  ///< What flang's code calls beyond the runtime, for each file.
  };
  struct Part {
    bool operator==(const Part&) const = default;

    Vendor vendor;
    Form form;
  };

  /// Compiles it unless `cache` has it, and gives its folder there. Any number of processes may
  /// ask at once: one builds, and a folder appears only when it is complete.
  Result<std::filesystem::path> build(const std::filesystem::path& sources,
                                      const std::filesystem::path& cache) const;
  /// For a part that is copied into each file.
  static std::filesystem::path bitcode_in(const std::filesystem::path& folder, Part part);
  /// Those that make the compiler use that folder. They must come before any other -L.
  std::vector<std::string> flags_to_use(const std::filesystem::path& folder) const;

  Compiler compiler;
  std::vector<Part> parts;
  /// More flags for compiling it. Like all else here, they are part of the folder's name.
  std::vector<std::string> extra_flags;
};

}  // namespace tenure::cc
