#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "dynamic_hsa/library.h"
#include "plugins/amdgpu/agent.h"
#include "plugins/amdgpu/alarm.h"
#include "plugins/amdgpu/options.h"
#include "plugins/amdgpu/packet.h"

namespace tenure::amdgpu {

/// A hardware queue, which streams share. Thread-safe.
///
/// Sharing cannot deadlock. A packet or a copy depends only on work that was queued before it, and
/// each queue and copy engine runs in order, so the oldest unfinished work of all can always run.
class Queue {
 public:
  struct Destroy {
    using Handle = hsa_queue_t*;
    static constexpr Resource kKind = Resource::kQueue;
    const hsa::Library* hsa;
    Status operator()(hsa_queue_t* queue) const {
      return TENURE_HSA(*hsa, hsa_queue_destroy, queue);
    }
  };

  /// The most packets that one call may submit.
  static constexpr uint32_t kMostPackets = 2;

  Queue(const hsa::Library& hsa, const Alarm& alarm, Owner<Destroy> queue)
      : hsa_(hsa), alarm_(alarm), queue_(std::move(queue)) {}

  hsa_queue_t* handle() const { return queue_.get(); }

  /// Queues the packets side by side. If the ring is full it waits, and fails only on an alarm.
  Status submit(std::span<const Packet> packets);

 private:
  friend class QueuePool;

  bool try_submit(std::span<const Packet> packets);

  const hsa::Library& hsa_;
  const Alarm& alarm_;
  Owner<Destroy> queue_;
  std::atomic<uint32_t> leases_ = 0;

  std::mutex mutex_;
  uint64_t write_index_ = 0;
  /// As last seen. It is read again only when the ring looks full.
  uint64_t read_index_ = 0;
};

/// One GPU's queues, made on demand up to a cap. Thread-safe.
class QueuePool {
  struct EndLease {
    void operator()(Queue* queue) const { queue->leases_.fetch_sub(1, std::memory_order_relaxed); }
  };

 public:
  /// A queue counts as busy while a stream holds one of these.
  using Lease = std::unique_ptr<Queue, EndLease>;

  QueuePool(const hsa::Library& hsa, Alarm& alarm, const Agent& agent, const Options& options);

  Result<Lease> lease();

 private:
  /// Null if a new queue would be better.
  Queue* choose();
  Result<Queue*> create();

  const hsa::Library& hsa_;
  Alarm& alarm_;
  const hsa_agent_t agent_;
  const uint32_t queue_size_;
  const bool prefers_idle_;

  std::mutex mutex_;
  size_t most_queues_;
  std::list<Queue> queues_;
};

}  // namespace tenure::amdgpu
