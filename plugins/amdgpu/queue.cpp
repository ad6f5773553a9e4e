#include "plugins/amdgpu/queue.h"

#include <algorithm>
#include <bit>

#include "common/base/backoff.h"
#include "common/events/events.h"

namespace tenure::amdgpu {
namespace {

/// The agent's limits are powers of two, as a queue's size must be.
uint32_t queue_size_for(const Agent& agent, const Options& options) {
  const uint32_t least = std::max(agent.least_queue_size, Queue::kMostPackets + 1);
  return std::bit_ceil(std::max(std::min(options.queue_size, agent.most_queue_size), least));
}

}  // namespace

Status Queue::submit(std::span<const Packet> packets) {
  for (Backoff backoff; !try_submit(packets); backoff.pause())
    TENURE_TRY(alarm_.check());
  return {};
}

// Slots are reserved only once they are free, so a thread that gives up leaves no gap in the ring.
// The lock also keeps the doorbell's values in order.
bool Queue::try_submit(std::span<const Packet> packets) {
  hsa_queue_t* queue = handle();
  const std::lock_guard lock(mutex_);
  // One slot stays spare: a running kernel reads its own packet, which the read index may have
  // passed.
  const auto fits = [&] { return write_index_ + packets.size() - read_index_ < queue->size; };
  if (!fits()) {
    read_index_ = hsa_.hsa_queue_load_read_index_scacquire(queue);
    if (!fits())
      return false;
  }

  write_index_ = hsa_.hsa_queue_add_write_index_relaxed(queue, packets.size());
  auto* ring = static_cast<Packet*>(queue->base_address);
  for (const Packet& packet : packets)
    packet.publish(ring[write_index_++ & (queue->size - 1)]);
  hsa_.hsa_signal_store_screlease(queue->doorbell_signal, write_index_ - 1);
  return true;
}

QueuePool::QueuePool(const hsa::Library& hsa, Alarm& alarm, const Agent& agent,
                     const Options& options)
    : hsa_(hsa),
      alarm_(alarm),
      agent_(agent.handle),
      queue_size_(queue_size_for(agent, options)),
      prefers_idle_(options.prefers_idle_queues),
      most_queues_(std::max(std::min(options.most_queues, agent.most_queues), 1U)) {}

Result<QueuePool::Lease> QueuePool::lease() {
  const std::lock_guard lock(mutex_);
  Queue* queue = choose();
  if (queue == nullptr) {
    auto created = create();
    if (!created && (queues_.empty() || created.error().kind != Error::Kind::kOutOfMemory))
      return Failure(std::move(created.error()));
    // Other libraries and processes hold the rest of the GPU's queues.
    if (!created)
      most_queues_ = queues_.size();
    queue = created ? *created : choose();
  }
  queue->leases_.fetch_add(1, std::memory_order_relaxed);
  return Lease(queue);
}

Queue* QueuePool::choose() {
  const bool can_grow = queues_.size() < most_queues_;
  if (!prefers_idle_) {
    if (can_grow)
      return nullptr;
    queues_.splice(queues_.end(), queues_, queues_.begin());
    return &queues_.back();
  }

  const auto least_busy = std::min_element(
      queues_.begin(), queues_.end(),
      [](const Queue& one, const Queue& other) { return one.leases_ < other.leases_; });
  return can_grow && (queues_.empty() || least_busy->leases_ != 0) ? nullptr : &*least_busy;
}

Result<Queue*> QueuePool::create() {
  constexpr uint32_t kNoHint = UINT32_MAX;
  hsa_queue_t* queue = nullptr;
  TENURE_TRY(TENURE_HSA(hsa_, hsa_queue_create, agent_, queue_size_, HSA_QUEUE_TYPE_MULTI,
                        Alarm::on_queue_error, &alarm_, kNoHint, kNoHint, &queue));
  TENURE_TRACE(kStream, "made hardware queue {} of {} packets", queues_.size(), queue->size);
  Owner<Queue::Destroy> owner(queue, {&hsa_});
  // A listener, such as the profile or an OMPT tool, may ask for times at any moment.
  if (events::is_heard())
    TENURE_TRY(TENURE_HSA(hsa_, hsa_amd_profiling_set_profiler_enabled, queue, 1));
  return &queues_.emplace_back(hsa_, alarm_, std::move(owner));
}

}  // namespace tenure::amdgpu
