#include "check/data/host_observer.h"

namespace tenure::check {

constinit HostObserver* host_observer = nullptr;

}  // namespace tenure::check
