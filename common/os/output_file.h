#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/error.h"
#include "common/os/process_wide.h"

namespace tenure {

/// A file that is open for writing. Nothing is buffered, so a forked child can close it unharmed.
class OpenFile {
 public:
  enum class OnFailure { kUndoWrite, kRemoveFile };

  /// Creates it if need be. `flags` are open's.
  static Result<OpenFile> open(std::string path, int flags);
  OpenFile(OpenFile&& other) noexcept
      : path_(std::move(other.path_)), fd_(std::exchange(other.fd_, -1)) {}
  ~OpenFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return fd_; }

  /// A failure, as on a full disk, leaves no part of `text` behind. It is printed, and fails the
  /// run.
  Status write(std::string_view text, OnFailure on_failure);

 private:
  OpenFile(std::string path, int fd) : path_(std::move(path)), fd_(fd) {}

  std::string path_;
  int fd_;
};

/// A file that the user asked us to write. No descriptor is held between writes.
class TENURE_PROCESS_WIDE OutputFile {
 public:
  /// A relative path is taken from the current folder, whatever the program later changes to.
  static std::optional<OutputFile> from_environment(const char* name);

  /// The path, with %p as the id of this process or of another, and %%p as a plain %p.
  std::string path() const;
  std::string path_for(pid_t process) const;
  bool is_per_process() const;

  /// Each adds `text` in one write, so lines from several processes stay whole.
  Status append(std::string_view text) const;
  Status replace(std::string_view text) const;

 private:
  OutputFile(std::string folder, std::string pattern)
      : folder_(std::move(folder)), pattern_(std::move(pattern)) {}

  std::string folder_;
  std::string pattern_;
};

}  // namespace tenure
