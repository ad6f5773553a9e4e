#pragma once

namespace tenure {

/// Whether `address` is null, or lies in this thread's stack, the executable or the heap behind it.
/// No driver puts device memory there, so a back end need not ask about most small copies.
bool is_program_memory(const void* address);

}  // namespace tenure
