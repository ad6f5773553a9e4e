#include "common/rtl/call.h"

#include "common/os/messages.h"

namespace tenure::rtl {

int32_t reject(const Error& error) noexcept {
  try {
    (error.kind == Error::Kind::kMistake ? fail_the_run : print_error)(error.message);
  } catch (const std::exception&) {
    print_verbatim("tenure: error: out of memory\n");
  }
  return TGT_FAILURE;
}

Result<Stream*> stream_of(Device& device, tgt_async_info& async) {
  if (Stream* lent = async.queue != nullptr ? device.find_stream(async.queue) : nullptr)
    return lent;
  if (async.queue != nullptr)
    return fail("{} is not a stream of {}", DeviceAddress(async.queue), device.label());
  Stream* stream = TENURE_TRY(device.acquire_stream());
  async.queue = stream->native_handle();
  return stream;
}

}  // namespace tenure::rtl
