#include "common/process/profile.h"

#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <unordered_map>

#include "common/base/immortal.h"
#include "common/base/kernel_names.h"
#include "common/process/json_text.h"
#include "common/process/messages.h"
#include "common/process/profile_table.h"
#include "common/process/settings.h"
#include "common/process/trace_file.h"

namespace tenure::profile {
namespace {

constexpr size_t kBatchBytes = 256 << 10;
/// Lanes can be threads, of which a program may start any number.
constexpr size_t kMostKnownLanes = 4096;

/// The format counts microseconds.
std::string format_time(Clock::duration time) {
  const int64_t nanoseconds = std::chrono::nanoseconds(time).count();
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string format_extents(const std::array<uint32_t, 3>& extents) {
  return fmt::format("[{}, {}, {}]", extents[0], extents[1], extents[2]);
}

std::string format_arguments(const Activity& activity) {
  if (activity.kind != Kind::kKernel)
    return fmt::format(R"("bytes": {})", activity.bytes);
  std::string text = fmt::format(R"("symbol": {})", json_string(activity.symbol));
  if (const std::optional<Shape>& shape = activity.shape)
    text += fmt::format(R"(, "blocks": {}, "threads": {}, "dynamic_shared_bytes": {})",
                        format_extents(shape->blocks), format_extents(shape->threads),
                        shape->dynamic_shared_bytes);
  return text;
}

std::string_view category_of(Kind kind) {
  const std::string_view name = name_of(kind);
  return name.substr(0, name.find(' '));
}

/// What one process has done. A forked child starts another.
class Recording {
 public:
  void add(const std::string& lane, const Activity& activity, Clock::time_point start,
           Clock::time_point end) {
    table_.add(activity, end - start);
    const int lane_number = number_of(lane);
    batch_ += fmt::format(
        ",\n"
        R"({{"ph": "X", "pid": {}, "tid": {}, "ts": {}, "dur": {}, "cat": "{}", "name": {}, )"
        R"("args": {{{}}}}})",
        process_, lane_number, format_time(start.time_since_epoch()), format_time(end - start),
        category_of(activity.kind),
        json_string(activity.kind == Kind::kKernel ? kernel_title(activity.symbol)
                                                   : name_of(activity.kind)),
        format_arguments(activity));
    // The first event claims the file, before a child can.
    if (!file_ || batch_.size() >= kBatchBytes)
      write_batch();
  }

  void finish() {
    write_batch();
    print_note(
        fmt::format("profile{}{}", *file_ ? " in " + (*file_)->path() : "", table_.format()));
  }

 private:
  int number_of(const std::string& lane) {
    if (const auto known = lanes_.find(lane); known != lanes_.end())
      return known->second;
    if (lanes_.size() == kMostKnownLanes)
      lanes_.clear();
    lanes_[lane] = ++last_lane_;
    batch_ += ",\n" + name_event("thread_name", last_lane_, lane);
    return last_lane_;
  }

  std::string name_event(std::string_view what, int lane, std::string_view name) const {
    return fmt::format(
        R"({{"ph": "M", "pid": {}, "tid": {}, "name": "{}", "args": {{"name": {}}}}})", process_,
        lane, what, json_string(name));
  }

  /// After a failure, which is reported once, only the table is kept.
  void write_batch() {
    if (!file_) {
      std::string name = program_invocation_short_name;
      if (const std::optional<int64_t> rank = mpi_rank())
        name += fmt::format(", rank {}", *rank);
      file_ = TraceFile::create(*settings().profile, name_event("process_name", 0, name));
    }
    std::string batch = std::exchange(batch_, {});
    if (*file_)
      if (const Status added = (*file_)->add(std::move(batch)); !added)
        file_ = Failure(added.error());
    if (!*file_ && !std::exchange(has_complained_, true))
      print_error(file_->error().message);
  }

  const pid_t process_ = getpid();
  Table table_;
  std::unordered_map<std::string, int> lanes_;
  int last_lane_ = 0;
  std::string batch_;
  std::optional<Result<TraceFile>> file_;
  bool has_complained_ = false;
};

struct Profile {
  Profile();

  std::mutex mutex;
  int members = 0;
  /// Made at the first activity.
  std::optional<Recording> recording;
  /// A forked child that does nothing on a device has nothing to say.
  bool is_in_child = false;
};

Profile& the_profile() {
  static Immortal<Profile> instance;
  return *instance;
}

Profile::Profile() {
  pthread_atfork([] { the_profile().mutex.lock(); }, [] { the_profile().mutex.unlock(); },
                 [] {
                   Profile& profile = the_profile();
                   profile.recording.reset();
                   profile.is_in_child = true;
                   profile.mutex.unlock();
                 });
}

}  // namespace

void join() {
  Profile& profile = the_profile();
  const std::lock_guard guard(profile.mutex);
  ++profile.members;
}

void leave() {
  Profile& profile = the_profile();
  const std::lock_guard guard(profile.mutex);
  // In a child, the GPU plugins never leave.
  if (profile.is_in_child ? !profile.recording : --profile.members != 0)
    return;
  (profile.recording ? *profile.recording : profile.recording.emplace()).finish();
  profile.recording.reset();
}

void record(const std::string& lane, const Activity& activity, Clock::time_point start,
            Clock::time_point end) {
  Profile& profile = the_profile();
  const std::lock_guard guard(profile.mutex);
  // A thread that outlives the plugins must not start the file again.
  if (profile.members == 0)
    return;
  (profile.recording ? *profile.recording : profile.recording.emplace())
      .add(lane, activity, start, end);
}

}  // namespace tenure::profile
