#pragma once

#include <string_view>

#include "common/device/device.h"

namespace tenure {

/// NVIDIA's linker builds no .init_array or .fini_array. clang emits a variable for each element,
/// __init_array_object_NAME_PRIORITY, and leaves it to the loader to gather them and to set
/// __init_array_start and __init_array_end. `which` is "init" or "fini".
///
/// The result holds the array, and is empty if the image has no such variables.
Result<Buffer> gather_function_array(Device& device, Module& module, const Image& image,
                                     std::string_view which);

}  // namespace tenure
