#include "frontends/shared/launch.h"

#include <algorithm>
#include <cstring>

namespace tenure::frontend {
namespace {

Result<Dim3> narrow(Extents extents, std::string_view what) {
  const auto [x, y, z] = extents;
  if (std::ranges::min(extents) < 1 || std::ranges::max(extents) > INT32_MAX)
    return fail("a launch cannot have {} x {} x {} {}", x, y, z, what);
  return Dim3{static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
}

}  // namespace

Result<LaunchShape> shape_of(Extents blocks, Extents threads, int64_t dynamic_shared_bytes) {
  if (dynamic_shared_bytes < 0 || dynamic_shared_bytes > INT32_MAX)
    return fail("a launch cannot have {} bytes of shared memory", dynamic_shared_bytes);
  return LaunchShape{TENURE_TRY(narrow(blocks, "blocks")), TENURE_TRY(narrow(threads, "threads")),
                     static_cast<uint32_t>(dynamic_shared_bytes)};
}

KernelArguments::KernelArguments(std::span<void* const> values) {
  list_.reserve(values.size());
  for (const void* value : values)
    list_.push_back({static_cast<const std::byte*>(value), Argument::kDeclaredSize});
}

DeviceAddress KernelArguments::address_in(Argument argument) {
  uint64_t address = 0;
  std::memcpy(&address, argument.value, sizeof address);
  return DeviceAddress(address);
}

}  // namespace tenure::frontend
