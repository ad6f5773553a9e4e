#include "common/device/function_arrays.h"

#include <algorithm>

#include "common/base/text.h"

namespace tenure {

Result<Buffer> gather_function_array(Device& device, Module& module, const Image& image,
                                     std::string_view which) {
  std::vector<std::string> names =
      image.names_starting_with(fmt::format("__{}_array_object_", which));
  if (names.empty())
    return Buffer();
  std::ranges::stable_sort(names, {}, [](std::string_view name) {
    return parse_integer(name.substr(name.rfind('_') + 1)).value_or(INT64_MAX);
  });

  constexpr size_t kPointer = sizeof(DeviceAddress);
  Buffer array = TENURE_TRY(device.allocate_buffer(names.size() * kPointer));
  DeviceAddress end = array.address();
  TENURE_TRY(device.run_and_wait([&](Stream& stream) -> Status {
    for (const std::string& name : names) {
      TENURE_TRY(stream.copy(device, end, TENURE_TRY(module.global(name)).start, kPointer));
      end = end + kPointer;
    }
    return {};
  }));

  for (const auto& [bound, value] : {std::pair("start", array.address()), std::pair("end", end)}) {
    const DeviceRange variable =
        TENURE_TRY(module.global(fmt::format("__{}_array_{}", which, bound)));
    TENURE_TRY(device.upload_and_wait(variable.start, bytes_of(value)));
  }
  return array;
}

}  // namespace tenure
