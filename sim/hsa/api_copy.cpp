// Copies and fills.

#include <bit>

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

/// One side of a copy, or nothing after a diagnosis. Plain host memory passes unchecked.
std::optional<CopyEnd> locate(const Call& call, const void* pointer, size_t bytes, Access access) {
  CopyEnd end{address_of(pointer), call.memory.find(address_of(pointer))};
  if (end.allocation ? end.allocation->holds(end.address, bytes) : end.address < kHostAddressEnd)
    return end;
  call.diagnose(HSA_STATUS_ERROR, call.memory.explain_copy(end.address, bytes, access));
  return std::nullopt;
}

std::optional<Copy> locate_both(const Call& call, void* to, const void* from, size_t bytes) {
  const std::optional<CopyEnd> source = locate(call, from, bytes, Access::kRead);
  const std::optional<CopyEnd> target = source ? locate(call, to, bytes, Access::kWrite) : source;
  return target ? std::optional(Copy{*target, *source, bytes}) : std::nullopt;
}

bool can_reach(const Call& call, const Agent& agent, const CopyEnd& end) {
  if (!agent.is_gpu())
    return !end.allocation || !end.allocation->is_on_device();
  return end.allocation ? call.memory.can_access(agent.device, *end.allocation)
                        : call.memory.is_unified();
}

hsa_status_t queue_copy(const Call& call, void* to, hsa_agent_t to_handle, const void* from,
                        hsa_agent_t from_handle, size_t bytes, uint32_t dependency_count,
                        const hsa_signal_t* dependencies, hsa_signal_t completion) {
  if (to == nullptr || from == nullptr)
    return call.reject_null();
  if ((dependency_count == 0) != (dependencies == nullptr))
    return call.reject_argument("the dependencies do not match their count");
  const Agent* to_agent = call.find(to_handle);
  const Agent* from_agent = call.find(from_handle);
  if (to_agent == nullptr || from_agent == nullptr)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  // Like the vendor's runtime, this leaves the completion signal as it is.
  if (bytes == 0)
    return HSA_STATUS_SUCCESS;

  std::optional<Copy> copy = locate_both(call, to, from, bytes);
  if (!copy)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  const Agent& copier = from_agent->is_gpu() ? *from_agent : *to_agent;
  for (const CopyEnd* end : {&copy->from, &copy->to})
    if (!can_reach(call, copier, *end))
      return call.reject(HSA_STATUS_ERROR_INVALID_ARGUMENT,
                         "the agent that copies has no access to {:#x}", end->address);

  for (const hsa_signal_t dependency : std::span(dependencies, dependency_count))
    if (!copy->dependencies.emplace_back(call.find(dependency)))
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
  copy->completion = call.find(completion);
  if (!copy->completion)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  copy->is_profiled = call.runtime.profiles_copies;
  call.runtime.copy_engine(*to_agent, *from_agent).submit(std::move(*copy));
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_memory_copy(void* to, const void* from, size_t bytes) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  if (to == nullptr || from == nullptr)
    return call.reject_null();
  const std::optional<Copy> copy = locate_both(call, to, from, bytes);
  if (!copy)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  std::memmove(copy->to.data(), copy->from.data(), bytes);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void* pointer, uint32_t value, size_t count) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  if (pointer == nullptr || address_of(pointer) % sizeof value != 0 ||
      count > SIZE_MAX / sizeof value)
    return call.reject_argument("the address is null or misaligned, or the count is too large");
  const std::optional<CopyEnd> end = locate(call, pointer, count * sizeof value, Access::kWrite);
  if (!end)
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  if (!end->allocation)
    return call.reject(HSA_STATUS_ERROR_INVALID_ALLOCATION, "{} is not the runtime's memory",
                       pointer);
  std::fill_n(reinterpret_cast<uint32_t*>(end->data()), count, value);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t to_agent, const void* from,
                                       hsa_agent_t from_agent, size_t bytes,
                                       uint32_t dependency_count, const hsa_signal_t* dependencies,
                                       hsa_signal_t completion) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  return queue_copy(call, to, to_agent, from, from_agent, bytes, dependency_count, dependencies,
                    completion);
}

// Between any two agents, one engine is on offer.

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent,
                                               uint32_t* idle_engines) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  if (call.find(to_agent) == nullptr || call.find(from_agent) == nullptr)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  return idle_engines != nullptr ? answer<uint32_t>(idle_engines, 1) : call.reject_null();
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(
    void* to, hsa_agent_t to_agent, const void* from, hsa_agent_t from_agent, size_t bytes,
    uint32_t dependency_count, const hsa_signal_t* dependencies, hsa_signal_t completion,
    hsa_amd_sdma_engine_id_t engine, bool /*force_sdma*/) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  if (!std::has_single_bit(static_cast<uint32_t>(engine)))
    return call.reject_argument("it must name one engine");
  return queue_copy(call, to, to_agent, from, from_agent, bytes, dependency_count, dependencies,
                    completion);
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  call.runtime.profiles_copies = enable;
  return HSA_STATUS_SUCCESS;
}
