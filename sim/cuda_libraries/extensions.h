#pragma once

// What Tenure's libcuda.so.1 offers to the libcudart and libcublas of the same build, beyond the
// documented API.

#include <cstdint>
#include <functional>
#include <span>

#include "dynamic_cuda/api/functions.h"

namespace tenure::sim::cuda {

/// The device code of one source file, or of several that nvlink has joined.
struct ProgramImage {
  const void* fat_binary = nullptr;
  std::span<const void* const> parts;  ///< The fat binaries that nvlink was given.
};

/// `runs` runs of `length` elements, which start `pitch` bytes apart.
struct Elements {
  CUdeviceptr address = 0;
  uint32_t bytes = 0;  ///< Of each.
  uint64_t length = 1;
  uint64_t runs = 1;
  uint64_t pitch = 0;
};

/// How a routine that the host computes reaches the device's memory. Each access is checked as a
/// kernel's would be. A result is null if the access is wrong, and the routine must then return.
class RoutineMemory {
 public:
  enum class Purpose { kCompute, kCopy };

  virtual const std::byte* read(const Elements& elements, Purpose purpose) = 0;
  /// The routine sets them all before it returns.
  virtual std::byte* write(const Elements& elements) = 0;

 protected:
  ~RoutineMemory() = default;
};
using Routine = std::function<void(RoutineMemory&)>;

}  // namespace tenure::sim::cuda

#pragma GCC visibility push(default)
extern "C" {

/// From now on, messages and findings give this thread's calls that name, which lives for ever.
/// Null ends that. The result is the name before.
const char* tenure_cuda_act_for(const char* call);
/// Says, once, that the software GPU lacks `what`, and fails the run.
void tenure_cuda_report_lack(const char* what);
/// Tells a checker that the call is refused, unless the driver has explained that already. `place`
/// follows the word "in".
void tenure_cuda_report_refusal(const char* place, const char* status);

/// Loads it into the current context. `twin` is null, or the same image in another context, whose
/// managed variables it is to share.
CUresult tenure_cuda_load(CUmodule* module, const tenure::sim::cuda::ProgramImage& image,
                          CUmodule twin);
/// Frees the memory, streams and events that libcudart has made in the current context.
CUresult tenure_cuda_free_belongings();

/// It runs in the stream's order, and counts as a kernel with the name of the present call.
CUresult tenure_cuda_queue_routine(CUstream stream, const tenure::sim::cuda::Routine& routine);

}  // extern "C"
#pragma GCC visibility pop
