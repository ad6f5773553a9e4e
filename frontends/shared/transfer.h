#pragma once

// For callers that do not say where an address lies. Any that no device allocated is the host's.

#include "common/device/device_info.h"

namespace tenure::frontend {

/// The device whose live allocation holds `address`, or null. It is an error if the `bytes` from
/// there run past that allocation's end.
Result<Device*> owner_of(DeviceInfo& info, const void* address, size_t bytes);

/// Both take their place in the order of `stream`. They block where the stream cannot do the work
/// itself: between host addresses, and in another device's memory.
Status copy(DeviceInfo& info, Stream& stream, void* to, const void* from, size_t bytes);
Status fill(DeviceInfo& info, Stream& stream, void* to, size_t bytes, Bytes pattern);

}  // namespace tenure::frontend
