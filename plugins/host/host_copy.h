#pragma once

#include <cstddef>

namespace tenure::host {

/// memmove. One core cannot keep memory busy, so a large copy is shared among threads that last
/// only for the call, up to as many as the caller may run on.
void copy_bytes(std::byte* to, const std::byte* from, size_t bytes);

}  // namespace tenure::host
