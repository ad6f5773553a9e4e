#include "common/profile/trace_file.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/os/messages.h"

namespace tenure::profile {
namespace {

/// "out/run.json" and "7" give "out/run.7.json".
std::string tagged(std::string path, std::string_view tag) {
  const size_t dot = path.find_last_of("./");
  const bool has_extension = dot != std::string::npos && path[dot] == '.';
  return path.insert(has_extension ? dot : path.size(), fmt::format(".{}", tag));
}

}  // namespace

Result<TraceFile> TraceFile::create(const OutputFile& wanted, std::string_view first_event) {
  std::string path = wanted.path();
  if (const std::optional<int64_t> rank = mpi_rank(); rank && !wanted.is_per_process())
    path = tagged(path, fmt::format("rank{}", *rank));

  // The lock is tried before anything is truncated.
  std::optional<OpenFile> opened = TENURE_TRY(OpenFile::open(path, 0));
  if (flock(opened->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    opened.emplace(TENURE_TRY(OpenFile::open(tagged(path, std::to_string(getpid())), 0)));
  // Only a regular file can be truncated, and /dev/null is a fair choice for the table alone.
  if ((ftruncate(opened->descriptor(), 0) != 0 && errno != EINVAL) ||
      lseek(opened->descriptor(), 0, SEEK_SET) != 0)
    return fail("cannot write {}: {}", opened->path(), std::strerror(errno));

  TraceFile file(std::move(*opened));
  TENURE_TRY(file.add(fmt::format("{{\"traceEvents\": [\n{}", first_event)));
  return file;
}

Status TraceFile::add(std::string events) {
  lseek(file_.descriptor(), end_, SEEK_SET);
  end_ += events.size();
  return file_.write(std::move(events) + "\n]}\n", OpenFile::OnFailure::kRemoveFile);
}

}  // namespace tenure::profile
