#include "common/profile/timeline.h"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "common/base/kernel_names.h"
#include "common/base/source_text.h"
#include "common/os/messages.h"
#include "common/profile/profile_table.h"

namespace tenure::profile {
namespace {

constexpr size_t kBatchBytes = 256 << 10;
/// Lanes can be threads, of which a program may start any number.
constexpr size_t kMostKnownLanes = 4096;

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The format counts microseconds.
std::string format_time(Clock::duration time) {
  const int64_t nanoseconds = std::chrono::nanoseconds(time).count();
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string format_extents(const std::array<uint32_t, 3>& extents) {
  return fmt::format("[{}, {}, {}]", extents[0], extents[1], extents[2]);
}

/// A further argument, unless it is unknown.
std::string text_argument(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format(R"(, "{}": {})", key, json_string(value));
}

std::string format_arguments(const Activity& activity) {
  std::string text = activity.work == Work::kKernel
                         ? fmt::format(R"("symbol": {})", json_string(activity.symbol))
                         : fmt::format(R"("bytes": {})", activity.bytes);
  if (const auto& shape = activity.shape)
    text += fmt::format(R"(, "blocks": {}, "threads": {}, "dynamic_shared_bytes": {})",
                        format_extents(shape->blocks), format_extents(shape->threads),
                        shape->dynamic_shared_bytes);
  if (const auto& cause = activity.cause)
    text += text_argument("variable", expression_of(cause->name)) +
            text_argument("construct", cause->construct->name) +
            text_argument("location", location_of(cause->construct->source));
  return text;
}

/// "out/run.json" and "7" give "out/run.7.json".
std::string tagged(std::string path, std::string_view tag) {
  const size_t dot = path.find_last_of("./");
  const bool has_extension = dot != std::string::npos && path[dot] == '.';
  return path.insert(has_extension ? dot : path.size(), fmt::format(".{}", tag));
}

/// Processes that were all given one name do not share a file: an MPI rank writes NAME.rankN.json,
/// and one that finds the file in use writes NAME.PID.json.
Result<OpenFile> claim_file(const OutputFile& wanted) {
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
  return std::move(*opened);
}

}  // namespace

Timeline::Timeline(const OutputFile& wanted) : process_(getpid()) {
  std::string name = program_invocation_short_name;
  if (const std::optional<int64_t> rank = mpi_rank())
    name += fmt::format(", rank {}", *rank);
  if (Result<OpenFile> file = claim_file(wanted))
    file_.emplace(std::move(*file));
  else
    print_error(file.error().message);
  batch_ = "{\"traceEvents\": [\n" + name_event("process_name", 0, name);
  write_batch();
}

void Timeline::add(const std::string& lane, const Activity& activity) {
  const std::string_view name = name_of(activity.work);
  const int number = number_of(lane);
  add_span(number, activity.start, activity.end, name.substr(0, name.find(' ')),
           activity.work == Work::kKernel ? kernel_title(activity.symbol) : name,
           format_arguments(activity));
  if (!activity.cause)
    return;
  // An arrow from its construct. Viewers tie each end to the span around it.
  const events::Construct& construct = *activity.cause->construct;
  const std::string identity =
      fmt::format(R"("cat": "construct", "name": "queues", "id": {})", ++last_arrow_);
  add_event('s', lane_of(construct), construct.start, identity);
  add_event('f', number, activity.start, identity + R"(, "bp": "e")");
}

void Timeline::add(const events::Construct& construct) {
  add_span(lane_of(construct), construct.start, construct.deferred.value_or(Clock::now()),
           "construct", construct.name,
           fmt::format(R"("device": {}{})", construct.device,
                       text_argument("location", location_of(construct.source))));
}

void Timeline::add_memory_use(std::string_view device, uint64_t bytes) {
  add_event(
      'C', 0, Clock::now(),
      fmt::format(R"("cat": "memory", "name": "memory in use on {}", "args": {{"bytes": {}}})",
                  device, bytes));
}

std::optional<std::string> Timeline::finish() {
  write_batch();
  return file_ ? std::optional(file_->path()) : std::nullopt;
}

void Timeline::add_event(char phase, int lane, Time time, std::string_view rest) {
  batch_ += fmt::format(
      ",\n"
      R"({{"ph": "{}", "pid": {}, "tid": {}, "ts": {}, {}}})",
      phase, process_, lane, format_time(time.time_since_epoch()), rest);
  if (batch_.size() >= kBatchBytes)
    write_batch();
}

void Timeline::add_span(int lane, Time start, Time end, std::string_view category,
                        std::string_view name, std::string_view arguments) {
  add_event('X', lane, start,
            fmt::format(R"("dur": {}, "cat": "{}", "name": {}, "args": {{{}}})",
                        format_time(end - start), category, json_string(name), arguments));
}

int Timeline::number_of(const std::string& lane) {
  if (const auto known = lanes_.find(lane); known != lanes_.end())
    return known->second;
  if (lanes_.size() == kMostKnownLanes)
    lanes_.clear();
  lanes_[lane] = ++last_lane_;
  batch_ += ",\n" + name_event("thread_name", last_lane_, lane);
  return last_lane_;
}

int Timeline::lane_of(const events::Construct& construct) {
  return number_of(fmt::format("constructs, thread {}", construct.thread));
}

std::string Timeline::name_event(std::string_view what, int lane, std::string_view name) const {
  return fmt::format(R"({{"ph": "M", "pid": {}, "tid": {}, "name": "{}", "args": {{"name": {}}}}})",
                     process_, lane, what, json_string(name));
}

void Timeline::write_batch() {
  std::string batch = std::exchange(batch_, {});
  if (!file_)
    return;
  lseek(file_->descriptor(), end_, SEEK_SET);
  end_ += batch.size();
  if (!file_->write(std::move(batch) + "\n]}\n", OpenFile::OnFailure::kRemoveFile))
    file_.reset();
}

}  // namespace tenure::profile
