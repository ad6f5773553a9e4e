#include "common/profile/profile.h"

#include <pthread.h>

#include <mutex>

#include "common/base/immortal.h"
#include "common/os/messages.h"
#include "common/profile/profile_table.h"
#include "common/profile/timeline.h"
#include "common/settings/settings.h"

namespace tenure::profile {
namespace {

/// What one process has done. A forked child starts another.
struct Recording {
  Table table;
  Timeline timeline{*settings().profile};
};

class Profile final : public events::Listener {
 public:
  Profile() {
    pthread_atfork([] { immortal<Profile>().mutex_.lock(); },
                   [] { immortal<Profile>().mutex_.unlock(); },
                   [] {
                     immortal<Profile>().recording_.reset();
                     immortal<Profile>().is_in_child_ = true;
                     immortal<Profile>().mutex_.unlock();
                   });
    ++events::wanting_times;
    events::subscribe(*this);
  }

  void join() {
    const std::lock_guard guard(mutex_);
    ++members_;
  }

  void leave() {
    // A signal handler may have called exit while its own thread was recording.
    const std::unique_lock guard(mutex_,
                                 std::chrono::system_clock::now() + std::chrono::seconds(1));
    // In a child, the GPU plugins never leave.
    if (!guard || (is_in_child_ ? !recording_ : --members_ != 0))
      return;
    const std::optional<std::string> path = recording().timeline.finish();
    print_note(fmt::format("profile{}{}", path ? " in " + *path : "", recording_->table.format()));
    recording_.reset();
  }

  void construct_ended(events::Construct& construct) override {
    record([&] { recording().timeline.add(construct); });
  }

  void activity_finished(const std::string& lane, const Activity& activity) override {
    record([&] {
      recording().table.add(activity);
      recording().timeline.add(lane, activity);
    });
  }

  void memory_use_changed(std::string_view device, uint64_t bytes) override {
    record([&] { recording().timeline.add_memory_use(device, bytes); });
  }

 private:
  /// The first event claims the file, before a child can.
  Recording& recording() { return recording_ ? *recording_ : recording_.emplace(); }

  template <class Add>
  void record(Add add) {
    const std::lock_guard guard(mutex_);
    // A thread that outlives the plugins must not start the file again.
    if (members_ != 0)
      add();
  }

  std::timed_mutex mutex_;
  int members_ = 0;
  std::optional<Recording> recording_;
  /// A forked child that does nothing on a device has nothing to say.
  bool is_in_child_ = false;
};

}  // namespace

void join() { immortal<Profile>().join(); }

void leave() { immortal<Profile>().leave(); }

}  // namespace tenure::profile
