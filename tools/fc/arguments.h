#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace tenure::fc {

using Words = std::vector<std::string>;

/// A command line for flang, divided between flang, which translates Fortran, and clang, which
/// makes the objects and links them.
struct Arguments {
  enum class Action {
    kLink,
    kCompile,
    kOther,  ///< It makes no object, so flang can do it alone.
  };
  struct Source {
    std::filesystem::path path;
    /// What -x said of it, or empty.
    std::string language;
    /// Where its object belongs among `to_link`.
    size_t position;
  };

  static Arguments divide(std::span<const std::string> words);

  using Compile = std::function<Status(const Source&, const std::filesystem::path& object)>;
  /// Gives what is left for the next command: `to_link` with -o, and with the new objects if they
  /// are to be linked. Those are then in `folder`.
  Result<Words> compile_each(const std::filesystem::path& folder, const Compile& compile) const;

  Action action = Action::kLink;
  std::vector<Source> sources;
  Words to_translate;
  /// Those of `to_link` that also shape an object.
  Words to_generate;
  /// With every input that is not Fortran.
  Words to_link;
  bool has_other_inputs = false;
  std::optional<std::string> output;
};

}  // namespace tenure::fc
