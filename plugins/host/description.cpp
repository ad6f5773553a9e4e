#include "plugins/host/host_driver.h"

namespace tenure::backend {

constinit const Description kDescription = {.name = "host",
                                            .target = Target::kHost,
                                            .has_vendor_library = false,
                                            .open_driver = host::open_driver};

}  // namespace tenure::backend
