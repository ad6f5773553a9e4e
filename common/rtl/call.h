#pragma once

// How a call from C reaches a device, and how its outcome goes back.

#include <tenure/plugin_abi.h>

#include <exception>

#include "common/device/this_plugin.h"

namespace tenure::rtl {

/// Prints the error, since libomptarget has no way to ask for it. Returns TGT_FAILURE.
int32_t reject(const Error& error) noexcept;

/// The status of `body`, which returns a Status. No exception gets out.
template <class Body>
int32_t guarded(Body&& body) {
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

/// The stream that `async` stands for. It is given one if it has none.
Result<Stream*> stream_of(Device& device, tgt_async_info& async);

/// Queues `work` on the stream of `async`. With no `async`, it also waits for it.
template <class Work>
Status queue_on(Device& device, tgt_async_info* async, Work&& work) {
  Stream* stream = device.immediate_stream();
  if (stream == nullptr && async == nullptr)
    return device.run_and_wait(work);
  return work(stream != nullptr ? *stream : *TENURE_TRY(stream_of(device, *async)));
}

}  // namespace tenure::rtl
