#include "common/plugin_set/device_numbers.h"

#include <atomic>

namespace tenure {

int claim_device_numbers(int count) {
  static constinit std::atomic<int> next = 0;
  return next.fetch_add(count);
}

}  // namespace tenure
