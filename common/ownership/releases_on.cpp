// Each thread has this once, though our libraries release one another's objects.

#include "common/ownership/owner.h"

namespace tenure {

std::string_view& releasing_device() {
  static constinit thread_local std::string_view device;
  return device;
}

}  // namespace tenure
