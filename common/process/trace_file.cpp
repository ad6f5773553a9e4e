#include "common/process/trace_file.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/process/messages.h"

namespace tenure::profile {
namespace {

/// "out/run.json" and "7" give "out/run.7.json".
std::string tagged(std::string path, std::string_view tag) {
  const size_t dot = path.find_last_of("./");
  const bool has_extension = dot != std::string::npos && path[dot] == '.';
  return path.insert(has_extension ? dot : path.size(), fmt::format(".{}", tag));
}

Failure cannot_write(const std::string& path) {
  return fail("cannot write {}: {}", path, std::strerror(errno));
}

}  // namespace

Result<TraceFile> TraceFile::create(const OutputFile& wanted, std::string_view first_event) {
  std::string path = wanted.path();
  if (const std::optional<int64_t> rank = mpi_rank(); rank && !wanted.is_per_process())
    path = tagged(path, fmt::format("rank{}", *rank));

  // The lock is tried before anything is truncated.
  if (!Stream(std::fopen(path.c_str(), "ae"), std::fclose))
    return cannot_write(path);
  Stream stream(std::fopen(path.c_str(), "r+e"), std::fclose);
  if (stream && flock(fileno(stream.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    path = tagged(path, std::to_string(getpid()));
    stream.reset(std::fopen(path.c_str(), "we"));
  }
  // Only a regular file can be truncated, and /dev/null is a fair choice for the table alone.
  if (!stream || (ftruncate(fileno(stream.get()), 0) != 0 && errno != EINVAL))
    return cannot_write(path);

  TraceFile file(std::move(path), std::move(stream));
  TENURE_TRY(file.add(fmt::format("{{\"traceEvents\": [\n{}", first_event)));
  return file;
}

Status TraceFile::add(std::string events) {
  const size_t new_end = end_ + events.size();
  events += "\n]}\n";
  for (size_t done = 0; done < events.size();) {
    const ssize_t written = TEMP_FAILURE_RETRY(
        pwrite(fileno(stream_.get()), &events[done], events.size() - done, end_ + done));
    if (written < 0)
      return cannot_write(path_);
    done += written;
  }
  end_ = new_end;
  return {};
}

}  // namespace tenure::profile
