#include "plugins/amdgpu/driver.h"

namespace tenure::backend {

constinit const Description kDescription = {.name = "amdgpu",
                                            .target = Target::kAmd,
                                            .has_vendor_library = true,
                                            .open_driver = amdgpu::open_driver};

}  // namespace tenure::backend
