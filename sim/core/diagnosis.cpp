#include "sim/core/diagnosis.h"

#include <fmt/core.h>

#include "sim/core/memory.h"

namespace tenure::sim {
namespace {

std::string format_index(Dim3 index) {
  return index.y == 0 && index.z == 0 ? std::to_string(index.x)
                                      : fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

}  // namespace

Mistake shared_memory_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size) {
  return {FindingKind::kOutOfBounds, describe_access(offset, bytes, access) + " in shared memory",
          fmt::format("the team has {} bytes of shared memory", size),
          "check the index, or ask for more dynamic shared memory "
          "(LIBOMPTARGET_SHARED_MEMORY_SIZE)"};
}

Mistake stack_overrun(uint64_t offset, uint64_t bytes, Access access, uint64_t size) {
  return {FindingKind::kOutOfBounds, describe_access(offset, bytes, access) + " on the stack",
          fmt::format("the thread has {} bytes of stack", size),
          "check the indices of local arrays; for deep recursion, raise LIBOMPTARGET_STACK_SIZE"};
}

Mistake misaligned_access(Address address, uint64_t bytes, Access access) {
  return {FindingKind::kMisaligned, describe_access(address, bytes, access), "",
          "check casts between pointer types, and packed structures"};
}

Mistake wrong_call(Address target) {
  return {target < kHostAddressEnd ? FindingKind::kHostMemory : FindingKind::kOutOfBounds,
          fmt::format("call of {:#x}, which is no function of this image", target), "",
          "take the function's address on the device, and construct objects with virtual functions "
          "there"};
}

Mistake stuck_barrier(std::string_view state) {
  return {FindingKind::kBarrier, "a barrier can never complete", std::string(state),
          "make every thread of the team reach the same barriers, in the same order"};
}

std::string format_mistake(const Mistake& mistake, const ThreadPlace& place) {
  const bool is_cuda = is_cuda_kernel(place.kernel);
  std::string where = fmt::format("{}, {} {}, thread {}, on GPU {}", describe_kernel(place.kernel),
                                  is_cuda ? "block" : "team", format_index(place.block),
                                  format_index(place.thread), place.device);
  if (!place.source_line.empty())
    where += "\n  at " + place.source_line;
  return tenure::format_mistake(is_cuda ? in_cuda_terms(mistake) : mistake, where);
}

}  // namespace tenure::sim
