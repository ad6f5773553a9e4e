#include "common/rtl/call.h"

#include <pthread.h>

#include <cstdlib>
#include <cstring>

#include "common/os/messages.h"
#include "common/rtl/caller.h"

namespace tenure::rtl {
namespace {

/// Not a thread_local string: the main thread's would be destroyed before exit handlers run.
pthread_key_t error_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, std::free);
    return made;
  }();
  return key;
}

}  // namespace

void remember_error(const Error& error) noexcept {
  std::free(pthread_getspecific(error_key()));
  pthread_setspecific(error_key(), strdup(error.message.c_str()));
}

const char* last_error() {
  const auto* text = static_cast<const char*>(pthread_getspecific(error_key()));
  return text != nullptr ? text : "";
}

int32_t reject(const Error& error) noexcept {
  remember_error(error);
  try {
    if (error.kind == Error::Kind::kMistake) {
      fail_the_run(error.message);
      // A caller that prints the reason is not to repeat all that.
      remember_error({"the program made the mistake above"});
    } else if (stock_version()) {
      print_error(error.message);
    }
  } catch (const std::exception&) {
    print_verbatim("tenure: error: out of memory\n");
  }
  return TGT_FAILURE;
}

Result<Stream*> lend_stream(Device& device, tgt_async_info& async) {
  if (async.queue != nullptr)
    return fail("{} is not a stream of {}", DeviceAddress(async.queue), device.label());
  Stream* stream = TENURE_TRY(device.acquire_stream());
  async.queue = stream->native_handle();
  return stream;
}

}  // namespace tenure::rtl
