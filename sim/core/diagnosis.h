#pragma once

// The words for what a program did wrong, the same on both software GPUs.

#include <string>
#include <string_view>

#include "sim/core/types.h"

namespace tenure::sim {

struct Mistake {
  std::string what;  ///< Begins with the kind of mistake: "out of bounds: read of 8 bytes at ...".
  std::string nearby;  ///< The nearest allocation, if that helps.
  std::string advice;
};

/// The GPU thread that made a mistake.
struct ThreadPlace {
  std::string_view kernel;  ///< Its symbol.
  int device = 0;
  Dim3 block;
  Dim3 thread;
  std::string source_line;  ///< "file.c:12", or empty without line tables.
};

/// "read of 8 bytes at 0x1000".
std::string describe_access(Address address, uint64_t bytes, Access access);

/// "the target region in main at line 12" for an OpenMP kernel, and else "kernel NAME".
std::string describe_kernel(std::string_view symbol);

/// These take an offset into a block's shared memory (LDS) or a thread's stack, and its size.
Mistake shared_memory_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size);
Mistake stack_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size);
Mistake misaligned_access(Address address, uint64_t bytes, Access access);
/// `state` says who waits for whom.
Mistake stuck_barrier(std::string_view state);

/// The whole message, of several lines, for a mistake of a kernel or of a driver call.
std::string format_mistake(const Mistake& mistake, const ThreadPlace& place);
std::string format_mistake(const Mistake& mistake, std::string_view call);

}  // namespace tenure::sim
