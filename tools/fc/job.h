#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/jit/child_process.h"
#include "tools/fc/arguments.h"

namespace tenure::fc {

/// One of the programs that a compiler's driver would run.
struct Job {
  /// From what the driver prints for -###.
  static std::vector<Job> parse(std::string_view listing);
  /// Asks the driver that `command` starts.
  static Result<std::vector<Job>> of(Words command);

  bool has(std::string_view flag) const;
  /// The word after `flag`, or empty.
  std::string value_of(std::string_view flag) const;
  /// Takes out each `flag`, and the `values` words after it.
  Job& drop(std::string_view flag, size_t values = 0);
  Job& add(const Words& more);
  /// For a compiler's front end, whose last words are `-x LANGUAGE FILE`.
  Job& read(const std::string& language, const std::filesystem::path& file);
  Job& write(const std::filesystem::path& file) { return drop("-o", 1).add({"-o", file}); }

  enum class Warnings { kShown, kDropped };
  /// A failure has been printed in the program's own words.
  Status run(Warnings warnings = Warnings::kShown) const;
  /// The second half of that, for a caller that has run it.
  Status conclude(const Finished& finished, Warnings warnings = Warnings::kShown) const;

  Words words;
};

Result<std::string> read_text(const std::filesystem::path& file);
Status write_text(const std::filesystem::path& file, std::string_view text);

}  // namespace tenure::fc
