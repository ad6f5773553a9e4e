// Copies and fills.

#include <algorithm>
#include <bit>

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

/// One side of a copy, or nothing after a diagnosis. Plain host memory passes unchecked.
std::optional<CopyEnd> locate(const Call& call, const void* pointer, size_t bytes, Access access) {
  CopyEnd end{address_of(pointer), call.memory.find(address_of(pointer))};
  if (call.runtime.locks_in_place && end.allocation &&
      end.allocation->kind == MemoryKind::kRegistered)
    end.allocation = nullptr;
  if (end.allocation ? end.allocation->holds(end.address, bytes) : end.address < kHostAddressEnd)
    return end;
  call.diagnose(HSA_STATUS_ERROR, call.memory.explain_copy(end.address, bytes, access));
  return std::nullopt;
}

bool locate_ends(const Call& call, Copy& copy, void* to, const void* from, size_t bytes) {
  const std::optional<CopyEnd> source = locate(call, from, bytes, Access::kRead);
  const std::optional<CopyEnd> target = source ? locate(call, to, bytes, Access::kWrite) : source;
  if (!source || !target)
    return false;
  copy.to = *target;
  copy.from = *source;
  copy.bytes = bytes;
  return true;
}

bool can_reach(const Call& call, const Agent& agent, const CopyEnd& end, size_t bytes) {
  if (!agent.is_gpu())
    return !end.allocation || !end.allocation->is_on_device();
  if (end.allocation)
    return call.memory.can_access(agent.device, *end.allocation);
  const SharedPages::Counts pages =
      call.runtime.shared_pages.count(end.address, bytes, agent.device);
  return pages.open == pages.all || call.memory.is_unified();
}

using Engine = Runtime::Engine;

/// The agents that a copy names.
struct Route {
  const Agent& to;
  const Agent& from;

  const Agent& copier() const { return from.is_gpu() ? from : to; }
  bool is_within_one() const { return &to == &from; }

  Engine usual_engine(size_t bytes) const {
    constexpr size_t kLeastBytesForKernels = 1 << 20;
    if (is_within_one() && bytes >= kLeastBytesForKernels)
      return Engine::kKernels;
    return from.is_gpu() ? Engine::kSecondDma : Engine::kFirstDma;
  }

  /// One bit for each. On gfx90a, the first takes nothing from the GPU to another agent.
  uint32_t dma_engines() const {
    return from.is_gpu() && !is_within_one() && from.target.processor == "gfx90a" ? 0b10 : 0b11;
  }
};

struct EngineChoice {
  uint32_t bit;
  bool forces_dma;
};

/// Blocking copies and fills of a GPU's memory are made by that GPU.
hsa_status_t check_running(const Call& call, const CopyEnd& end) {
  return end.allocation && end.allocation->is_on_device()
             ? call.check_running(end.allocation->device)
             : HSA_STATUS_SUCCESS;
}

/// For a transfer that is done when its call returns.
void note_at_once(const Call& call, const Transfer& transfer) {
  Past past = host_past(call.runtime.driver);
  note_transfer(call.runtime.driver, transfer, past);
  host_saw(call.runtime.driver, past);
}

hsa_status_t queue_copy(const Call& call, void* to, hsa_agent_t to_handle, const void* from,
                        hsa_agent_t from_handle, size_t bytes, uint32_t dependency_count,
                        const hsa_signal_t* dependencies, hsa_signal_t completion,
                        std::optional<EngineChoice> choice = std::nullopt) {
  if (to == nullptr || from == nullptr)
    return call.reject_null();
  if ((dependency_count == 0) != (dependencies == nullptr))
    return call.reject_argument("the dependencies do not match their count");
  const Agent* to_agent = call.find(to_handle);
  const Agent* from_agent = call.find(from_handle);
  if (to_agent == nullptr || from_agent == nullptr)
    return HSA_STATUS_ERROR_INVALID_AGENT;
  const Route route{*to_agent, *from_agent};

  Copy copy{.completion = call.find(completion),
            .is_profiled = call.runtime.profiles_copies,
            .past = host_past(call.runtime.driver)};
  for (const hsa_signal_t dependency : std::span(dependencies, dependency_count))
    copy.dependencies.push_back(call.find(dependency));
  if (!copy.completion || std::ranges::count(copy.dependencies, nullptr) != 0)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  // Like the vendor's runtime, this leaves the completion signal as it is.
  if (bytes == 0)
    return HSA_STATUS_SUCCESS;

  if (!locate_ends(call, copy, to, from, bytes))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  for (const CopyEnd* end : {&copy.from, &copy.to})
    if (!can_reach(call, route.copier(), *end, bytes))
      return call.reject(HSA_STATUS_ERROR_INVALID_ARGUMENT,
                         "the agent that copies has no access to {:#x}", end->address);

  Engine engine = route.usual_engine(bytes);
  if (choice) {
    if (!std::has_single_bit(choice->bit) || (choice->bit & route.dma_engines()) == 0)
      return call.reject_argument("it must name one engine that can make this copy");
    engine = route.is_within_one() && !choice->forces_dma ? Engine::kKernels
                                                          : Engine{std::countr_zero(choice->bit)};
  }
  call.runtime.copy_engine(route.copier(), engine).submit(std::move(copy));
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_memory_copy(void* to, const void* from, size_t bytes) {
  return Call::run(__func__, [&](const Call& call) {
    if (to == nullptr || from == nullptr)
      return call.reject_null();
    if (bytes == 0)
      return HSA_STATUS_SUCCESS;
    Copy copy;
    if (!locate_ends(call, copy, to, from, bytes))
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    for (const CopyEnd* end : {&copy.from, &copy.to})
      if (const hsa_status_t status = check_running(call, *end); status != HSA_STATUS_SUCCESS)
        return status;
    note_at_once(call, {copy.to.address, copy.from.address, bytes});
    std::memmove(copy.to.data(), copy.from.data(), bytes);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_fill(void* pointer, uint32_t value, size_t count) {
  return Call::run(__func__, [&](const Call& call) {
    if (pointer == nullptr || address_of(pointer) % sizeof value != 0 ||
        count > SIZE_MAX / sizeof value)
      return call.reject_argument("the address is null or misaligned, or the count is too large");
    if (count == 0)
      return HSA_STATUS_SUCCESS;
    const std::optional<CopyEnd> end = locate(call, pointer, count * sizeof value, Access::kWrite);
    if (!end)
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    if (!end->allocation)
      return call.reject(HSA_STATUS_ERROR_INVALID_ALLOCATION, "{} is not the runtime's memory",
                         pointer);
    if (const hsa_status_t status = check_running(call, *end); status != HSA_STATUS_SUCCESS)
      return status;
    note_at_once(call, {.to = end->address, .bytes = count * sizeof value});
    std::fill_n(reinterpret_cast<uint32_t*>(end->data()), count, value);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t to_agent, const void* from,
                                       hsa_agent_t from_agent, size_t bytes,
                                       uint32_t dependency_count, const hsa_signal_t* dependencies,
                                       hsa_signal_t completion) {
  return Call::run(__func__, [&](const Call& call) {
    return queue_copy(call, to, to_agent, from, from_agent, bytes, dependency_count, dependencies,
                      completion);
  });
}

hsa_status_t hsa_amd_memory_async_copy_rect(
    const hsa_pitched_ptr_t* to, const hsa_dim3_t* to_start, const hsa_pitched_ptr_t* from,
    const hsa_dim3_t* from_start, const hsa_dim3_t* extent, hsa_agent_t agent,
    hsa_amd_copy_direction_t /*direction*/, uint32_t dependency_count,
    const hsa_signal_t* dependencies, hsa_signal_t completion) {
  return Call::run(__func__, [&](const Call& call) {
    if (to == nullptr || to_start == nullptr || from == nullptr || from_start == nullptr ||
        extent == nullptr)
      return call.reject_null();
    const SignalPtr signal = call.find(completion);
    if (!signal)
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
    // Each row is a copy of its own, and takes one from the signal.
    const uint64_t rows = extent->x != 0 ? uint64_t{extent->y} * extent->z : 0;
    for (uint64_t row = 0; row < rows; ++row) {
      const auto start_in = [&](const hsa_pitched_ptr_t& volume, hsa_dim3_t start) {
        return static_cast<std::byte*>(volume.base) + start.x +
               (start.y + row % extent->y) * volume.pitch +
               (start.z + row / extent->y) * volume.slice;
      };
      if (row + 1 < rows)
        signal->subtract(-1);
      if (const hsa_status_t status =
              queue_copy(call, start_in(*to, *to_start), agent, start_in(*from, *from_start), agent,
                         extent->x, dependency_count, dependencies, completion);
          status != HSA_STATUS_SUCCESS)
        return status;
    }
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent,
                                               uint32_t* idle_engines) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* to = call.find(to_agent);
    const Agent* from = call.find(from_agent);
    if (to == nullptr || from == nullptr || to == from)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (idle_engines == nullptr)
      return call.reject_null();
    const Route route{*to, *from};
    *idle_engines = route.dma_engines();
    for (const Engine engine : {Engine::kFirstDma, Engine::kSecondDma})
      if (!call.runtime.copy_engine(route.copier(), engine).is_idle())
        *idle_engines &= ~(1U << static_cast<int>(engine));
    return *idle_engines != 0 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  });
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void* to, hsa_agent_t to_agent, const void* from,
                                                 hsa_agent_t from_agent, size_t bytes,
                                                 uint32_t dependency_count,
                                                 const hsa_signal_t* dependencies,
                                                 hsa_signal_t completion,
                                                 hsa_amd_sdma_engine_id_t engine, bool force_sdma) {
  return Call::run(__func__, [&](const Call& call) {
    return queue_copy(call, to, to_agent, from, from_agent, bytes, dependency_count, dependencies,
                      completion, EngineChoice{engine, force_sdma});
  });
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable) {
  return Call::run(__func__, [&](const Call& call) {
    call.runtime.profiles_copies = enable;
    return HSA_STATUS_SUCCESS;
  });
}
