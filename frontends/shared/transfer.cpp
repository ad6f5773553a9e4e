#include "frontends/shared/transfer.h"

#include <algorithm>
#include <cstring>

namespace tenure::frontend {
namespace {

/// Queues `work` on `stream`, or else runs it on `device` once `stream` is done.
template <class Work>
Status in_order_on(Device& device, Stream& stream, Work&& work) {
  if (&device == &stream.device())
    return work(stream);
  TENURE_TRY(stream.synchronize());
  return device.run_and_wait(work);
}

}  // namespace

Result<Device*> owner_of(DeviceInfo& info, const void* address, size_t bytes) {
  if (address == nullptr)
    return fail("an address is null");
  const DeviceAddress start(address);
  for (int ordinal = 0; ordinal < info.device_count(); ++ordinal) {
    Device* device = info.device_if_open(ordinal);
    const auto allocation = device != nullptr ? device->find_allocation(start) : std::nullopt;
    if (!allocation)
      continue;
    const DeviceRange& range = allocation->range;
    if (bytes > range.size - (start.value() - range.start.value()))
      return fail("{} bytes at {} run past the end of the allocation of {} bytes at {}", bytes,
                  start, range.size, range.start);
    return device;
  }
  return nullptr;
}

Status copy(DeviceInfo& info, Stream& stream, void* to, const void* from, size_t bytes) {
  if (bytes == 0)
    return {};
  Device* destination = TENURE_TRY(owner_of(info, to, bytes));
  Device* source = TENURE_TRY(owner_of(info, from, bytes));
  if (destination == nullptr && source == nullptr) {
    TENURE_TRY(stream.synchronize());
    std::memmove(to, from, bytes);
    return {};
  }
  if (destination != nullptr && source != nullptr && source != destination &&
      !info.driver().can_copy(source->ordinal(), destination->ordinal()))
    return fail("{} cannot copy to {}", source->label(), destination->label());

  return in_order_on(source != nullptr ? *source : *destination, stream, [&](Stream& chosen) {
    if (source == nullptr)
      return chosen.upload(DeviceAddress(to), {static_cast<const std::byte*>(from), bytes});
    if (destination == nullptr)
      return chosen.download({static_cast<std::byte*>(to), bytes}, DeviceAddress(from));
    return chosen.copy(*destination, DeviceAddress(to), DeviceAddress(from), bytes);
  });
}

Status fill(DeviceInfo& info, Stream& stream, void* to, size_t bytes, Bytes pattern) {
  if (bytes == 0)
    return {};
  const DeviceRange range{DeviceAddress(to), bytes};
  if (range.start.value() % pattern.size() != 0)
    return fail("{} is not aligned to the {} bytes of the value", range.start, pattern.size());
  if (Device* device = TENURE_TRY(owner_of(info, to, bytes)))
    return in_order_on(*device, stream,
                       [&](Stream& chosen) { return chosen.fill(range, pattern); });

  TENURE_TRY(stream.synchronize());
  for (size_t done = 0; done < bytes; done += pattern.size())
    std::ranges::copy(pattern, range.start.pointer() + done);
  return {};
}

}  // namespace tenure::frontend
