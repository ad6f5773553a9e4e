// Signals, their asynchronous handlers, and the timestamps that profiling leaves in them.

#include <algorithm>
#include <bit>

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

hsa_status_t create(const char* function, hsa_signal_value_t initial, uint32_t consumer_count,
                    const hsa_agent_t* consumers, uint64_t attributes, hsa_signal_t* handle) {
  return Call::run(function, [&](const Call& call) {
    if (handle == nullptr || (consumer_count != 0 && consumers == nullptr))
      return call.reject_null();
    const std::optional<DeviceSet> gpus = call.find_gpus({consumers, consumer_count});
    if (!gpus)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    const bool has_cpu = std::any_of(consumers, consumers + consumer_count, [&](hsa_agent_t agent) {
      return !call.find(agent)->is_gpu();
    });
    if (std::cmp_not_equal(std::popcount(*gpus) + has_cpu, consumer_count))
      return call.reject_argument("a consumer is listed twice");

    auto signal = std::make_shared<Signal>(initial);
    signal->is_only_polled = (consumer_count != 0 && !has_cpu) ||
                             (attributes & (HSA_AMD_SIGNAL_AMD_GPU_ONLY | HSA_AMD_SIGNAL_IPC)) != 0;
    handle->handle = call.runtime.signals.add(std::move(signal));
    return HSA_STATUS_SUCCESS;
  });
}

hsa_signal_value_t load(const char* function, hsa_signal_t handle) {
  return Call::run_without_status(function, [&](const Call& call) -> hsa_signal_value_t {
    const SignalPtr signal = call.find(handle);
    if (!signal)
      return 0;
    const hsa_signal_value_t value = signal->load();
    host_saw(call.runtime.driver, signal->past());
    return value;
  });
}

void subtract(const char* function, hsa_signal_t handle, hsa_signal_value_t value) {
  return Call::run_without_status(function, [&](const Call& call) {
    if (const SignalPtr signal = call.find(handle))
      signal->subtract(value, host_past(call.runtime.driver));
  });
}

void store(const char* function, hsa_signal_t handle, hsa_signal_value_t value) {
  return Call::run_without_status(function, [&](const Call& call) {
    if (const SignalPtr signal = call.find(handle))
      signal->ring ? signal->ring(value) : signal->store(value, host_past(call.runtime.driver));
  });
}

template <class Times>
hsa_status_t get_times(const Call& call, hsa_signal_t handle, Times* times) {
  const SignalPtr signal = call.find(handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  if (times == nullptr)
    return call.reject_null();
  *times = {signal->start_time, signal->end_time};
  // The vendor's runtime gives whatever the signal holds, which may be left from an earlier use.
  if (signal->end_time == 0)
    return call.reject(HSA_STATUS_SUCCESS, "the work that completed the signal was not profiled");
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  return create(__func__, initial, consumer_count, consumers, 0, signal);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                                   const hsa_agent_t* consumers, uint64_t attributes,
                                   hsa_signal_t* signal) {
  return create(__func__, initial, consumer_count, consumers, attributes, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle) {
  return Call::run(__func__, [&](const Call& call) {
    if (const SignalPtr signal = call.runtime.signals.peek(handle.handle); signal && signal->ring)
      return call.reject(HSA_STATUS_ERROR_INVALID_SIGNAL, "a doorbell belongs to its queue");
    const SignalPtr signal = call.runtime.signals.remove(handle.handle, call.name);
    if (!signal)
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
    signal->is_destroyed = true;
    return HSA_STATUS_SUCCESS;
  });
}

/// The host's processors give this the order of the other, and HIP relies on that.
hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t handle) { return load(__func__, handle); }

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) { return load(__func__, handle); }

void hsa_signal_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  store(__func__, handle, value);
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  store(__func__, handle, value);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  return Call::run_without_status(__func__, [&](const Call& call) {
    if (const SignalPtr signal = call.find(handle))
      signal->store_silently(value);
  });
}

void hsa_signal_add_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  subtract(__func__, handle, -value);
}

void hsa_signal_subtract_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  subtract(__func__, handle, value);
}

void hsa_signal_subtract_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  subtract(__func__, handle, value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout_ticks,
                                             hsa_wait_state_t /*wait_state*/) {
  return Call::run_without_status(__func__, [&](const Call& call) -> hsa_signal_value_t {
    const SignalPtr signal = call.find(handle);
    if (!signal)
      return 0;
    std::optional<Clock::time_point> deadline;
    if (timeout_ticks < INT64_MAX / 2)
      deadline = Clock::now() + std::chrono::nanoseconds(timeout_ticks);
    hsa_signal_value_t seen = 0;
    Signal* const awaited[] = {signal.get()};
    const auto is_done = [&] {
      seen = signal->load();
      return satisfies(seen, condition, operand);
    };
    Signal::wait(awaited, is_done, deadline);
    host_saw(call.runtime.driver, signal->past());
    return seen;
  });
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand,
                                          hsa_amd_signal_handler handler, void* data) {
  return Call::run(__func__, [&](const Call& call) {
    SignalPtr signal = call.find(handle);
    if (!signal)
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
    if (handler == nullptr)
      return call.reject_null();
    if (signal->is_only_polled)
      return call.reject(HSA_STATUS_ERROR_INVALID_SIGNAL, "the signal raises no interrupt");
    call.runtime.async_handlers.submit({std::move(signal), condition, operand, handler, data});
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* times) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* gpu = call.find(agent);
    return gpu != nullptr && gpu->is_gpu() ? get_times(call, signal, times)
                                           : HSA_STATUS_ERROR_INVALID_AGENT;
  });
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* times) {
  return Call::run(__func__, [&](const Call& call) { return get_times(call, signal, times); });
}
