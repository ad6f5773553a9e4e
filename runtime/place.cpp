#include "runtime/place.h"

#include <cstring>

#include "runtime/devices.h"
#include "runtime/queue.h"

namespace tenure::runtime {
namespace {

/// What passes through the host at a time.
constexpr size_t kLargestPiece = size_t{4} << 20;

/// Copies between two places, with one wait at the end where one of them is the host.
class Copier {
 public:
  Copier(Place to, Place from) : to_(to), from_(from) {
    if (to.is_host() != from.is_host())
      queue_.emplace(to.is_host() ? from.device() : to.device());
  }

  Status copy(uintptr_t to, uintptr_t from, size_t bytes) {
    if (to_.is_host() && from_.is_host()) {
      std::memmove(as_pointer(to), as_pointer(from), bytes);
      return {};
    }
    if (to_.is_host())
      return queue_->to_host({to, to + bytes}, DeviceAddress{from});
    if (from_.is_host())
      return queue_->to_device(DeviceAddress{to}, {from, from + bytes});
    return exchange(DeviceAddress{to}, DeviceAddress{from}, bytes);
  }

  Status finish(const Status& copied) { return queue_ ? queue_->finish(copied) : copied; }

 private:
  Status exchange(DeviceAddress to, DeviceAddress from, size_t bytes) const {
    const Device& target = to_.device();
    const Device& source = from_.device();
    const Plugin& plugin = source.plugin();
    if (plugin.kind == target.plugin().kind &&
        plugin.is_data_exchangable(source.index(), target.index()) != 0)
      return plugin.check(plugin.data_exchange(source.index(), as_pointer(from), target.index(),
                                               as_pointer(to), bytes));

    std::vector<std::byte> buffer(std::min(bytes, kLargestPiece));
    Queue reading(source);
    Queue writing(target);
    for (size_t done = 0; done < bytes; done += buffer.size()) {
      const Range piece = Range::of(buffer.data(), std::min(buffer.size(), bytes - done));
      TENURE_TRY(reading.finish(reading.to_host(piece, from + done)));
      TENURE_TRY(writing.finish(writing.to_device(to + done, piece)));
    }
    return {};
  }

  Place to_;
  Place from_;
  std::optional<Queue> queue_;
};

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

Status copy_rows(Copier& copier, const Block& to, const Block& from, std::span<const size_t> volume,
                 size_t element_bytes) {
  const std::span inner = volume.subspan(1);
  if (std::ranges::equal(inner, to.dimensions.subspan(1)) &&
      std::ranges::equal(inner, from.dimensions.subspan(1)))
    return copier.copy(row_of(to, 0, element_bytes).array, row_of(from, 0, element_bytes).array,
                       volume[0] * stride_of(to, element_bytes));
  for (size_t index = 0; index < volume[0]; ++index)
    TENURE_TRY(copy_rows(copier, row_of(to, index, element_bytes),
                         row_of(from, index, element_bytes), inner, element_bytes));
  return {};
}

}  // namespace

Result<Place> Place::of(int device_number) {
  constexpr int kInitialDevice = -1;
  if (DataEnvironment* environment = devices.find(device_number)) {
    TENURE_TRY(environment->device().start());
    return Place(environment);
  }
  if (device_number == devices.count() || device_number == kInitialDevice)
    return Place(nullptr);
  return fail("there is no device {}: the highest number is the host's, {}", device_number,
              devices.count());
}

Status copy_bytes(Place to_place, void* to, Place from_place, const void* from, size_t bytes) {
  Copier copier(to_place, from_place);
  return copier.finish(copier.copy(host_address(to), host_address(from), bytes));
}

Status copy_block(Block to, Block from, std::span<const size_t> volume, size_t element_bytes) {
  // The outermost extent addresses nothing, and callers are careless with it.
  for (const Block& block : {to, from})
    for (size_t index = 1; index < volume.size(); ++index)
      if (volume[index] > block.dimensions[index] ||
          block.offsets[index] > block.dimensions[index] - volume[index])
        return fail("{} elements from offset {} do not fit dimension {}, which has {}",
                    volume[index], block.offsets[index], index, block.dimensions[index]);
  if (std::ranges::count(volume, 0) > 0)
    return {};
  Copier copier(to.place, from.place);
  return copier.finish(copy_rows(copier, to, from, volume, element_bytes));
}

Status fill_bytes(Place place, void* to, int value, size_t bytes) {
  if (place.is_host()) {
    std::memset(to, value, bytes);
    return {};
  }
  const std::vector pattern(std::min(bytes, kLargestPiece), static_cast<std::byte>(value));
  Queue queue(place.device());
  Status filled;
  for (size_t done = 0; done < bytes && filled; done += pattern.size())
    filled = queue.to_device(device_address(to) + done,
                             Range::of(pattern.data(), std::min(pattern.size(), bytes - done)));
  return queue.finish(filled);
}

}  // namespace tenure::runtime
