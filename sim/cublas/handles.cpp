#include "sim/cublas/handles.h"

#include <map>
#include <memory>
#include <mutex>

#include "common/base/immortal.h"

namespace tenure::sim::cublas {
namespace {

struct Handles {
  std::mutex mutex;
  std::map<cublasHandle_t, std::unique_ptr<cublasContext>> live;
};

struct Description {
  cublasStatus_t status;
  const char* name;
  const char* text;
};

Description describe(cublasStatus_t status) {
#define TENURE_DESCRIBE(suffix, text)                      \
  {                                                        \
    CUBLAS_STATUS_##suffix, "CUBLAS_STATUS_" #suffix, text \
  }
  constexpr Description kDescriptions[] = {
      TENURE_DESCRIBE(SUCCESS, "success"),
      TENURE_DESCRIBE(NOT_INITIALIZED, "the library was not initialized"),
      TENURE_DESCRIBE(ALLOC_FAILED, "the resource allocation failed"),
      TENURE_DESCRIBE(INVALID_VALUE,
                      "an unsupported value or parameter was passed to the function"),
      TENURE_DESCRIBE(MAPPING_ERROR, "an access to GPU memory space failed"),
      TENURE_DESCRIBE(EXECUTION_FAILED, "the function failed to launch on the GPU"),
      TENURE_DESCRIBE(NOT_SUPPORTED, "the requested functionality is not supported")};
  const auto* const found = std::ranges::find(kDescriptions, status, &Description::status);
  return found != std::end(kDescriptions) ? *found : Description{status, "<unknown>", "<unknown>"};
}

}  // namespace

const char* name_of(cublasStatus_t status) { return describe(status).name; }
const char* text_of(cublasStatus_t status) { return describe(status).text; }

cublasStatus_t serve(const char* name, const std::function<void()>& body) noexcept {
  const cuda::ActingFor acting(name);
  try {
    body();
    return CUBLAS_STATUS_SUCCESS;
  } catch (const Failure& failure) {
    tenure_cuda_report_refusal(name, name_of(failure.status));
    return failure.status;
  } catch (const cudart::Failure&) {
    return CUBLAS_STATUS_EXECUTION_FAILED;
  } catch (const std::bad_alloc&) {
    return CUBLAS_STATUS_ALLOC_FAILED;
  }
}

void check_handle(cublasHandle_t handle) {
  auto& handles = immortal<Handles>();
  const std::lock_guard lock(handles.mutex);
  require(handles.live.contains(handle), CUBLAS_STATUS_NOT_INITIALIZED);
}

void create(cublasHandle_t* handle) {
  require(handle != nullptr);
  auto made = std::make_unique<cublasContext>();
  try {
    made->context = cudart::enter_context();
  } catch (const cudart::Failure&) {
    throw Failure{CUBLAS_STATUS_NOT_INITIALIZED};
  }
  auto& handles = immortal<Handles>();
  const std::lock_guard lock(handles.mutex);
  *handle = made.get();
  handles.live[*handle] = std::move(made);
}

void destroy(cublasHandle_t handle) {
  const cudart::ScopedContext context(handle->context);
  cuCtxSynchronize();  // NVIDIA's documents this wait.
  auto& handles = immortal<Handles>();
  const std::lock_guard lock(handles.mutex);
  handles.live.erase(handle);
}

void queue_copy(Direction direction, Index rows, Index columns, Index element_bytes,
                const void* from, Index from_pitch, void* to, Index to_pitch, CUstream stream) {
  require(rows >= 0 && columns >= 0 && element_bytes > 0 &&
          from_pitch >= std::max<Index>(rows, 1) && to_pitch >= std::max<Index>(rows, 1));
  cudart::enter_context();
  if (from_pitch == rows && to_pitch == rows)
    rows *= std::exchange(columns, 1);
  for (Index column = 0; column < columns; ++column) {
    const CUdeviceptr source = cudart::address_of(from) + column * from_pitch * element_bytes;
    const CUdeviceptr target = cudart::address_of(to) + column * to_pitch * element_bytes;
    const CUresult status =
        direction == Direction::kToDevice
            ? cuMemcpyHtoDAsync_v2(target, cudart::pointer_to(source), rows * element_bytes, stream)
            : cuMemcpyDtoHAsync_v2(cudart::pointer_to(target), source, rows * element_bytes,
                                   stream);
    require(status == CUDA_SUCCESS, CUBLAS_STATUS_MAPPING_ERROR);
  }
}

}  // namespace tenure::sim::cublas

extern "C" int tenure_note_unsupported() { return CUBLAS_STATUS_NOT_SUPPORTED; }
