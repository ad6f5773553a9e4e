#include "sim/cublas/operands.h"

namespace tenure::sim::cublas {

void queue(cublasHandle_t handle, std::function<void(Operands&)> routine) {
  const cudart::ScopedContext context(handle->context);
  cudart::check(tenure_cuda_queue_routine(
      handle->stream, [routine = std::move(routine)](cuda::RoutineMemory& memory) {
        try {
          Operands operands(memory);
          routine(operands);
        } catch (const Operands::WrongAccess&) {
          return;
        }
      }));
}

void queue_for_result(cublasHandle_t handle, std::function<void(Operands&)> routine) {
  const cudart::ScopedContext context(handle->context);
  queue(handle, std::move(routine));
  if (handle->pointer_mode == CUBLAS_POINTER_MODE_HOST)
    cudart::check(cuStreamSynchronize(handle->stream));
}

}  // namespace tenure::sim::cublas
