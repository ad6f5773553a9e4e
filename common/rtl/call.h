#pragma once

// How a call from C reaches a device, and how its outcome goes back.

#include <tenure/plugin_abi.h>

#include <exception>

#include "common/device/this_plugin.h"

namespace tenure::rtl {

/// Keeps the reason for this thread's last_error().
void remember_error(const Error& error) noexcept;
const char* last_error();

/// Also prints it for a stock libomptarget, which has no way to ask. Returns TGT_FAILURE.
[[gnu::cold]] int32_t reject(const Error& error) noexcept;

/// The status of `body`, which returns a Status. No exception gets out.
template <class Body>
[[gnu::flatten]] inline int32_t guarded(Body&& body) {
  try {
    const Status status = body();
    return status ? TGT_SUCCESS : reject(status.error());
  } catch (const std::exception&) {
    // Only allocation throws here, and this text is short enough to need none.
    return reject({"out of memory", Error::Kind::kOutOfMemory});
  }
}

template <WhenClosed kWhenClosed = WhenClosed::kFail, class Body>
int32_t with_devices(Body&& body) {
  return guarded([&] { return this_plugin.visit(kWhenClosed, body); });
}

template <WhenClosed kWhenClosed = WhenClosed::kFail, class Body>
int32_t with_device(int32_t ordinal, Body&& body) {
  return with_devices<kWhenClosed>(
      [&](DeviceInfo& info) -> Status { return body(*TENURE_TRY(info.device(ordinal))); });
}

/// For an `async` that stands for no stream of this device: gives it one, if it has none at all.
Result<Stream*> lend_stream(Device& device, tgt_async_info& async);

/// The stream that `async` stands for. It is given one if it has none.
inline Result<Stream*> stream_of(Device& device, tgt_async_info& async) {
  if (Stream* stream = async.queue != nullptr ? device.find_stream(async.queue) : nullptr)
      [[likely]]
    return stream;
  return lend_stream(device, async);
}

/// Apart, since the wait dwarfs the call, and the usual path needs its registers.
template <class Work>
[[gnu::noinline]] Status run_and_wait(Device& device, Work work) {
  return device.run_and_wait(work);
}

/// Queues `work` on the stream of `async`. With no `async`, it also waits for it.
template <class Work>
Status queue_on(Device& device, tgt_async_info* async, Work&& work) {
  Stream* stream = device.immediate_stream();
  if (stream == nullptr && async == nullptr)
    return run_and_wait(device, work);
  return work(stream != nullptr ? *stream : *TENURE_TRY(stream_of(device, *async)));
}

}  // namespace tenure::rtl
