#include "runtime/place.h"

#include <cstring>
#include <functional>

#include "common/openmp/libomp.h"
#include "runtime/compiler_abi.h"
#include "runtime/devices.h"
#include "runtime/policy.h"

namespace tenure::runtime {
namespace {

/// What passes through the host at a time.
constexpr size_t kLargestPiece = size_t{4} << 20;

/// Copies bytes from the second address to the first.
using Copier = std::function<Status(uintptr_t to, uintptr_t from, size_t bytes)>;

Status copy_through_host(DeviceWork& target, DeviceAddress to, DeviceWork& source,
                         DeviceAddress from, size_t bytes) {
  std::vector<std::byte> buffer(std::min(bytes, kLargestPiece));
  for (size_t done = 0; done < bytes; done += buffer.size()) {
    const Range piece = Range::of(buffer.data(), std::min(buffer.size(), bytes - done));
    TENURE_TRY(source.finish(source.download(piece, from + done)));
    TENURE_TRY(target.finish(target.upload(to + done, piece)));
  }
  return {};
}

/// Calls `body(Copier)`, and waits once at the end.
Status with_copier(const Call& call, Place to_place, Place from_place, const auto& body) {
  if (to_place.is_host() && from_place.is_host())
    return body([](uintptr_t to, uintptr_t from, size_t bytes) {
      std::memmove(as_pointer(to), as_pointer(from), bytes);
      return Status();
    });
  if (from_place.is_host())
    return to_place.work(call, WhenClosed::kFail, [&](DeviceWork& target) {
      return body([&](uintptr_t to, uintptr_t from, size_t bytes) {
        return target.upload(DeviceAddress(to), {from, from + bytes});
      });
    });
  return from_place.work(call, WhenClosed::kFail, [&](DeviceWork& source) {
    if (to_place.is_host())
      return body([&](uintptr_t to, uintptr_t from, size_t bytes) {
        return source.download({to, to + bytes}, DeviceAddress(from));
      });
    return to_place.environment().visit(WhenClosed::kFail, [&](Device& device) {
      DeviceWork target(device, to_place.environment().number(), source.construct());
      const bool is_direct = &device.driver() == &source.device().driver() &&
                             device.driver().can_copy(source.device().ordinal(), device.ordinal());
      return body([&](uintptr_t to, uintptr_t from, size_t bytes) {
        return is_direct ? source.copy_to(target, DeviceAddress(to), DeviceAddress(from), bytes)
                         : copy_through_host(target, DeviceAddress(to), source, DeviceAddress(from),
                                             bytes);
      });
    });
  });
}

/// The bytes between neighbours in the block's first dimension.
size_t stride_of(const Block& block, size_t element_bytes) {
  for (const size_t extent : block.dimensions.subspan(1))
    element_bytes *= extent;
  return element_bytes;
}

Block row_of(const Block& block, size_t index, size_t element_bytes) {
  return {block.place, block.array + (block.offsets[0] + index) * stride_of(block, element_bytes),
          block.offsets.subspan(1), block.dimensions.subspan(1)};
}

Status copy_rows(const Copier& copy, const Block& to, const Block& from,
                 std::span<const size_t> volume, size_t element_bytes) {
  if (volume.empty())
    return copy(to.array, from.array, element_bytes);
  const std::span inner = volume.subspan(1);
  if (std::ranges::equal(inner, to.dimensions.subspan(1)) &&
      std::ranges::equal(inner, from.dimensions.subspan(1)))
    return copy(row_of(to, 0, element_bytes).array, row_of(from, 0, element_bytes).array,
                volume[0] * stride_of(to, element_bytes));
  for (size_t index = 0; index < volume[0]; ++index)
    TENURE_TRY(copy_rows(copy, row_of(to, index, element_bytes), row_of(from, index, element_bytes),
                         inner, element_bytes));
  return {};
}

}  // namespace

Result<Place> Place::of(int device_number) {
  if (DataEnvironment* environment = devices.find(device_number))
    return Place(environment);
  // With no devices, constructs run on the host whatever the default device is.
  if (device_number == devices.count() || device_number == kInitialDevice ||
      (devices.count() == 0 && policy() != Policy::kMandatory &&
       device_number == libomp::default_device()))
    return Place(nullptr);
  return fail("there is no device {}: the highest number is the host's, {}", device_number,
              devices.count());
}

Status copy_block(const Call& call, Block to, Block from, std::span<const size_t> volume,
                  size_t element_bytes) {
  // The outermost extent addresses nothing, and callers are careless with it.
  for (const Block& block : {to, from})
    for (size_t index = 1; index < volume.size(); ++index)
      if (volume[index] > block.dimensions[index] ||
          block.offsets[index] > block.dimensions[index] - volume[index])
        return fail("{} elements from offset {} do not fit dimension {}, which has {}",
                    volume[index], block.offsets[index], index, block.dimensions[index]);
  if (std::ranges::count(volume, 0) > 0)
    return {};
  return with_copier(call, to.place, from.place, [&](const Copier& copy) {
    return copy_rows(copy, to, from, volume, element_bytes);
  });
}

}  // namespace tenure::runtime
