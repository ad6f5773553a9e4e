#pragma once

#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/os/output_file.h"

namespace tenure::profile {

/// A file in Chrome's trace format that grows. It is whole JSON after every call, so a crash loses
/// only what had not been added.
class TraceFile {
 public:
  /// Starts the file with one event. Processes that were all given one name do not share a file: an
  /// MPI rank writes NAME.rankN.json, and one that finds the file in use writes NAME.PID.json.
  static Result<TraceFile> create(const OutputFile& wanted, std::string_view first_event);

  const std::string& path() const { return file_.path(); }

  /// Each of `events` has a comma before it. A failure removes the file.
  Status add(std::string events);

 private:
  explicit TraceFile(OpenFile file) : file_(std::move(file)) {}

  OpenFile file_;
  /// Where the closing brackets begin.
  size_t end_ = 0;
};

}  // namespace tenure::profile
