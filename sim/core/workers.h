#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace tenure::sim {

/// The blocks of one launch, which workers take in order.
class BlockQueue {
 public:
  explicit BlockQueue(uint64_t count) : count_(count) {}

  std::optional<uint64_t> next() {
    const uint64_t block = next_.fetch_add(1, std::memory_order_relaxed);
    return block < count_ && !is_stopped() ? std::optional(block) : std::nullopt;
  }

  /// Ends the launch. It is true for the first caller only, who reports the reason.
  bool stop() { return !stopped_.exchange(true); }
  /// A running block looks now and then, since it may be spinning on one that has faulted.
  bool is_stopped() const { return stopped_.load(std::memory_order_relaxed); }

 private:
  const uint64_t count_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<bool> stopped_ = false;
};

/// Spreads blocks over the cores. Threads start with the first launch of several blocks.
class Workers {
 public:
  /// `threads` includes the one that calls run().
  explicit Workers(int threads) : most_helpers_(threads - 1) {}
  ~Workers();

  /// Calls `work` here and on each idle helper, and returns when all calls have. Each sets up its
  /// own state once and then empties the queue. The caller always takes part, so kernels of
  /// different queues all make progress. The result is false if the launch was stopped.
  bool run(uint64_t blocks, const std::function<void(BlockQueue&)>& work);

 private:
  struct Launch {
    BlockQueue queue;
    const std::function<void(BlockQueue&)>& work;
    int helpers = 0;
  };

  void help();

  const size_t most_helpers_;
  std::mutex mutex_;
  std::condition_variable invited_;
  std::condition_variable left_;
  std::deque<Launch*> invitations_;
  bool closing_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace tenure::sim
