#pragma once

#include "common/device/backend.h"

namespace tenure::host {

inline constexpr size_t kHugePage = 2 << 20;
inline constexpr size_t kSmallestHugeBlock = 2 * kHugePage;

/// From the heap, or for a large block from huge pages.
Result<std::unique_ptr<backend::Memory>> allocate_memory(size_t bytes);

/// The host reaches its own memory, so pinning takes nothing.
std::unique_ptr<backend::Memory> borrow_memory(std::span<std::byte> memory);

}  // namespace tenure::host
