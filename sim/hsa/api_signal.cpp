// Signals, their asynchronous handlers, and the timestamps that profiling leaves in them.

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

hsa_status_t create(const Call& call, hsa_signal_value_t initial, uint32_t consumer_count,
                    const hsa_agent_t* consumers, hsa_signal_t* signal) {
  if (call.is_refused())
    return call.refusal();
  if (signal == nullptr || (consumer_count != 0 && consumers == nullptr))
    return call.reject_null();
  if (!call.find_gpus({consumers, consumer_count}))
    return HSA_STATUS_ERROR_INVALID_AGENT;
  signal->handle = call.runtime.signals.add(std::make_shared<Signal>(initial));
  return HSA_STATUS_SUCCESS;
}

void store(const char* function, hsa_signal_t handle, hsa_signal_value_t value) {
  if (const SignalPtr signal = Call(function, Call::Kind::kNoStatus).find(handle))
    signal->ring ? signal->ring(value) : signal->store(value);
}

template <class Times>
hsa_status_t get_times(const Call& call, hsa_signal_t handle, Times* times) {
  const SignalPtr signal = call.find(handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  if (times == nullptr)
    return call.reject_null();
  if (signal->end_time == 0)
    return call.reject(HSA_STATUS_ERROR, "no profiled work has completed the signal");
  *times = {signal->start_time, signal->end_time};
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                               const hsa_agent_t* consumers, hsa_signal_t* signal) {
  return create(Call(__func__), initial, consumer_count, consumers, signal);
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                                   const hsa_agent_t* consumers, uint64_t /*attributes*/,
                                   hsa_signal_t* signal) {
  return create(Call(__func__), initial, consumer_count, consumers, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t handle) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  if (const SignalPtr signal = call.runtime.signals.peek(handle.handle); signal && signal->ring)
    return call.reject(HSA_STATUS_ERROR_INVALID_SIGNAL, "a doorbell belongs to its queue");
  const SignalPtr signal = call.runtime.signals.remove(handle.handle, call.name);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  signal->is_destroyed = true;
  return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle) {
  const SignalPtr signal = Call(__func__, Call::Kind::kNoStatus).find(handle);
  return signal ? signal->load() : 0;
}

void hsa_signal_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  store(__func__, handle, value);
}

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  store(__func__, handle, value);
}

void hsa_signal_silent_store_relaxed(hsa_signal_t handle, hsa_signal_value_t value) {
  if (const SignalPtr signal = Call(__func__, Call::Kind::kNoStatus).find(handle))
    signal->store_silently(value);
}

void hsa_signal_subtract_screlease(hsa_signal_t handle, hsa_signal_value_t value) {
  if (const SignalPtr signal = Call(__func__, Call::Kind::kNoStatus).find(handle))
    signal->subtract(value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout_ticks,
                                             hsa_wait_state_t /*wait_state*/) {
  const SignalPtr signal = Call(__func__, Call::Kind::kNoStatus).find(handle);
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
  return seen;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand,
                                          hsa_amd_signal_handler handler, void* data) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  SignalPtr signal = call.find(handle);
  if (!signal)
    return HSA_STATUS_ERROR_INVALID_SIGNAL;
  if (handler == nullptr)
    return call.reject_null();
  call.runtime.async_handlers.submit({std::move(signal), condition, operand, handler, data});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* times) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  return call.find(agent) != nullptr ? get_times(call, signal, times)
                                     : HSA_STATUS_ERROR_INVALID_AGENT;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* times) {
  const Call call(__func__);
  if (call.is_refused())
    return call.refusal();
  return get_times(call, signal, times);
}
