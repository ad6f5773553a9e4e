#include "plugins/cuda/driver.h"

const tenure::backend::Description tenure::backend::kDescription = {
    .name = "cuda",
    .target = Target::kNvidia,
    .has_vendor_library = true,
    .open_driver = cuda::open_driver,
};
