#pragma once

// The words for the mistakes that only a software GPU can see, the same on both.

#include <string>
#include <string_view>

#include "common/base/kernel_names.h"
#include "common/base/mistake.h"
#include "sim/core/types.h"

namespace tenure::sim {

/// The GPU thread that made a mistake.
struct ThreadPlace {
  std::string_view kernel;  ///< Its symbol.
  int device = 0;
  Dim3 block;
  Dim3 thread;
  std::string source_line;  ///< "file.c:12", or empty without line tables.
};

/// These take an offset into a block's shared memory (LDS) or a thread's stack, and its size.
Mistake shared_memory_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size);
Mistake stack_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size);
Mistake misaligned_access(Address address, uint64_t bytes, Access access);
Mistake wrong_call(Address target);
/// `state` says who waits for whom.
Mistake stuck_barrier(std::string_view state);

/// The whole message, of several lines, for a mistake of a kernel.
std::string format_mistake(const Mistake& mistake, const ThreadPlace& place);

}  // namespace tenure::sim
