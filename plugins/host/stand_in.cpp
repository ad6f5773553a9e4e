#include "plugins/host/stand_in.h"

#include <pthread.h>

#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>

#include "common/plugin_set/call_in_progress.h"

namespace tenure::host {
namespace {

/// It lasts as long as the process, as its helper does. It must: when a thread that has used libomp
/// ends, libomp stops all the helpers for good.
class StandIn {
 public:
  /// Its stack is as large as the caller's, which OMP_STACKSIZE has set.
  static Result<StandIn*> start() {
    pthread_attr_t attributes;
    size_t stack_bytes = 0;
    if (const int error = pthread_getattr_np(pthread_self(), &attributes))
      return fail("cannot find the size of a thread's stack: {}", std::strerror(error));
    pthread_attr_getstacksize(&attributes, &stack_bytes);
    pthread_attr_destroy(&attributes);

    auto stand_in = std::make_unique<StandIn>();
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const int error = pthread_create(&thread, &attributes, serve, stand_in.get());
    pthread_attr_destroy(&attributes);
    if (error != 0)
      return fail("cannot start a thread for a nowait region: {}", std::strerror(error));
    return stand_in.release();
  }

  Status run(const std::function<Status()>& region) {
    std::unique_lock lock(mutex_);
    region_ = &region;
    call_ = CallInProgress::innermost;
    changed_.notify_one();
    changed_.wait(lock, [&] { return region_ == nullptr; });
    return std::move(status_);
  }

 private:
  static void* serve(void* argument) {
    StandIn& self = *static_cast<StandIn*>(argument);
    std::unique_lock lock(self.mutex_);
    for (;;) {
      self.changed_.wait(lock, [&] { return self.region_ != nullptr; });
      CallInProgress::innermost = self.call_;
      self.status_ = (*self.region_)();
      self.region_ = nullptr;
      self.changed_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<Status()>* region_ = nullptr;
  CallInProgress* call_ = nullptr;
  Status status_;
};

}  // namespace

Status run_on_stand_in(const std::function<Status()>& region) {
  static constinit thread_local StandIn* mine = nullptr;
  if (mine == nullptr)
    mine = TENURE_TRY(StandIn::start());
  return mine->run(region);
}

}  // namespace tenure::host
