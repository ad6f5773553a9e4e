#include "runtime/device.h"

#include "common/process/messages.h"

namespace tenure::runtime {

// Threads may race here, since the plugin's entries can be repeated. A lock would be held while
// the driver opens libraries, whose constructors may offload.
Status Device::start_now() {
  const int64_t flags = requirements.flags();
  TENURE_TRY(plugin_.check(plugin_.init_requires(flags)));
  TENURE_TRY(plugin_.check(plugin_.init_device(index_)));
  uses_host_memory_.store(
      requirements.unified_shared_memory() || plugin_.use_auto_zero_copy(index_) != 0,
      std::memory_order_relaxed);
  started_with_.store(flags, std::memory_order_release);
  TENURE_TRACE(kInit, "device {} is device {} of the {} plugin", number_, index_,
               plugin_.extension->name);
  return {};
}

}  // namespace tenure::runtime
