#include "sim/core/workers.h"

#include <algorithm>
#include <system_error>

#include "common/os/messages.h"
#include "sim/core/floats.h"

namespace tenure::sim {

Workers::~Workers() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  invited_.notify_all();
  for (std::thread& helper : helpers_)
    helper.join();
}

bool Workers::run(uint64_t blocks, const std::function<void(BlockQueue&)>& work) {
  Launch launch{BlockQueue(blocks), work};
  const size_t wanted = blocks == 0 ? 0 : std::min<uint64_t>(blocks - 1, most_helpers_);
  if (wanted != 0) {
    const std::lock_guard lock(mutex_);
    try {
      while (helpers_.size() < wanted)
        helpers_.emplace_back([this] { help(); });
    } catch (const std::system_error& error) {
      print_warning(fmt::format("software GPU: going on with fewer threads: {}", error.what()));
    }
    invitations_.insert(invitations_.end(), wanted, &launch);
    invited_.notify_all();
  }

  reset_float_environment();
  work(launch.queue);

  if (wanted != 0) {
    std::unique_lock lock(mutex_);
    std::erase(invitations_, &launch);
    left_.wait(lock, [&] { return launch.helpers == 0; });
  }
  return !launch.queue.is_stopped();
}

void Workers::help() {
  reset_float_environment();
  std::unique_lock lock(mutex_);
  while (true) {
    invited_.wait(lock, [&] { return closing_ || !invitations_.empty(); });
    if (closing_)
      return;
    Launch& launch = *invitations_.front();
    invitations_.pop_front();
    ++launch.helpers;
    lock.unlock();
    launch.work(launch.queue);
    lock.lock();
    --launch.helpers;
    left_.notify_all();
  }
}

}  // namespace tenure::sim
