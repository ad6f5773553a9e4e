#pragma once

#include "common/device/backend.h"
#include "plugins/cuda/primary_context.h"

namespace tenure::cuda {

Result<std::unique_ptr<backend::Memory>> allocate_memory(const PrimaryContext& context,
                                                         size_t bytes, MemoryKind kind);
Result<std::unique_ptr<backend::Memory>> pin_memory(const PrimaryContext& context,
                                                    std::span<std::byte> host_memory);

/// What the program may pass as the host's side of a copy.
enum class HostSide { kPageable, kPinned, kManaged, kDevice };
Result<HostSide> ask_about(const Library& library, const void* address);

/// Whether some of the range is pinned, but no one pin holds all of it. The driver refuses to copy
/// such a range. This is slow.
Result<bool> is_partly_pinned(const PrimaryContext& context, Bytes host);

}  // namespace tenure::cuda
