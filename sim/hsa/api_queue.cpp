// Queues.

#include <algorithm>
#include <bit>

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

hsa_status_t hsa_queue_create(hsa_agent_t handle, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t*, void*), void* data,
                              uint32_t private_segment_size, uint32_t /*group_segment_size*/,
                              hsa_queue_t** created) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.find(handle);
    if (agent == nullptr)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (created == nullptr)
      return call.reject_null();
    if (!std::has_single_bit(size) || size < Queue::kLeastPackets)
      return call.reject(HSA_STATUS_ERROR_INVALID_ARGUMENT,
                         "the size {} is not a power of two from {} on", size,
                         Queue::kLeastPackets);
    if (type > HSA_QUEUE_TYPE_COOPERATIVE)
      return call.reject_argument("no such type of queue");
    if (!agent->is_gpu() || type == HSA_QUEUE_TYPE_COOPERATIVE)
      return call.reject(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues");
    if (size > Queue::kMostPackets || (private_segment_size != UINT32_MAX &&
                                       private_segment_size > gfx9::kMostScratchBytesPerLane))
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;

    Runtime& runtime = call.runtime;
    const auto is_on_agent = [&](const auto& entry) { return &entry.second->agent() == agent; };
    if (std::ranges::count_if(runtime.queues.snapshot(), is_on_agent) >= Queue::kMostPerAgent)
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    const std::shared_ptr<Queue> queue =
        Queue::create(runtime, *agent, size, type, {on_error, data});
    if (!queue)
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;

    auto doorbell = std::make_shared<Signal>();
    doorbell->ring = [queue](hsa_signal_value_t index) { queue->ring(index); };
    *created = &queue->descriptor();
    (*created)->doorbell_signal.handle = runtime.signals.add(std::move(doorbell));
    runtime.queues.add(queue, address_of(*created));
    if (runtime.is_stopped(agent->device))
      queue->halt();
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* handle) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Queue> queue = call.runtime.queues.remove(address_of(handle), call.name);
    if (!queue)
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    queue->inactivate();
    call.runtime.signals.remove(queue->descriptor().doorbell_signal.handle, call.name);
    call.memory.free(queue->memory());
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t* handle) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Queue> queue = call.find(handle);
    if (!queue)
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    queue->inactivate();
    return HSA_STATUS_SUCCESS;
  });
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* handle) {
  return Call::run_without_status(__func__, [&](const Call& call) {
    const std::shared_ptr<Queue> queue = call.find(handle);
    return queue ? queue->read_index() : 0;
  });
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* handle, uint64_t count) {
  return Call::run_without_status(__func__, [&](const Call& call) {
    const std::shared_ptr<Queue> queue = call.find(handle);
    return queue ? queue->add_write_index(count) : 0;
  });
}

// The indices are always read and written in the strongest order.

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* handle) {
  return hsa_queue_load_read_index_scacquire(handle);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* handle) {
  return hsa_queue_add_write_index_relaxed(handle, 0);
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* handle, uint64_t count) {
  return hsa_queue_add_write_index_relaxed(handle, count);
}

/// Every queue has threads of its own, so none has to go first.
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* handle, hsa_amd_queue_priority_t priority) {
  return Call::run(__func__, [&](const Call& call) {
    if (!call.find(handle))
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    return priority <= HSA_AMD_QUEUE_PRIORITY_HIGH ? HSA_STATUS_SUCCESS
                                                   : call.reject_argument("no such priority");
  });
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* handle, int enable) {
  return Call::run(__func__, [&](const Call& call) {
    const std::shared_ptr<Queue> queue = call.find(handle);
    if (!queue)
      return HSA_STATUS_ERROR_INVALID_QUEUE;
    queue->set_profiling(enable != 0);
    return HSA_STATUS_SUCCESS;
  });
}
