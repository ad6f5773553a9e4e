#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/process/process_wide.h"

namespace tenure {

/// A file that the user asked us to write. No descriptor is held between writes.
class TENURE_PROCESS_WIDE OutputFile {
 public:
  /// A relative path is taken from the current folder, whatever the program later changes to.
  static std::optional<OutputFile> from_environment(const char* name);

  /// The path, with %p as the id of this process.
  std::string path() const;
  bool is_per_process() const { return pattern_.find("%p") != std::string::npos; }

  /// Each adds `text` in one write, so lines from several processes stay whole.
  Status append(std::string_view text) const;
  Status replace(std::string_view text) const;

 private:
  explicit OutputFile(std::string pattern) : pattern_(std::move(pattern)) {}

  std::string pattern_;
};

}  // namespace tenure
