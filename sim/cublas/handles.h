#pragma once

// Handles and their settings, and the copies that need none.

#include "sim/cublas/call.h"

namespace tenure::sim::cublas {

void create(cublasHandle_t* handle);
void destroy(cublasHandle_t handle);
void get_version(cublasHandle_t handle, int* version);
void get_property(libraryPropertyType_t property, int* value);
/// The routines need no memory of the device's.
inline void set_workspace(cublasHandle_t /*handle*/, void* /*start*/, size_t /*bytes*/) {}

template <auto kMember, class T>
void set(cublasHandle_t handle, T value) {
  if constexpr (std::is_same_v<T, cublasPointerMode_t>)
    require(value <= CUBLAS_POINTER_MODE_DEVICE);
  handle->*kMember = value;
}

template <auto kMember, class T>
void get(cublasHandle_t handle, T* value) {
  require(value != nullptr);
  *value = handle->*kMember;
}

const char* name_of(cublasStatus_t status);
const char* text_of(cublasStatus_t status);

enum class Direction { kToDevice, kToHost };

void queue_copy(Direction direction, Index rows, Index columns, Index element_bytes,
                const void* from, Index from_pitch, void* to, Index to_pitch, CUstream stream);

template <Direction kDirection>
void copy_matrix_async(Index rows, Index columns, Index element_bytes, const void* from,
                       Index from_pitch, void* to, Index to_pitch, CUstream stream) {
  queue_copy(kDirection, rows, columns, element_bytes, from, from_pitch, to, to_pitch, stream);
}

template <Direction kDirection>
void copy_matrix(Index rows, Index columns, Index element_bytes, const void* from, Index from_pitch,
                 void* to, Index to_pitch) {
  queue_copy(kDirection, rows, columns, element_bytes, from, from_pitch, to, to_pitch, nullptr);
  cudart::check(cuStreamSynchronize(nullptr));
}

template <Direction kDirection>
void copy_vector_async(Index n, Index element_bytes, const void* from, Index from_step, void* to,
                       Index to_step, CUstream stream) {
  queue_copy(kDirection, 1, n, element_bytes, from, from_step, to, to_step, stream);
}

template <Direction kDirection>
void copy_vector(Index n, Index element_bytes, const void* from, Index from_step, void* to,
                 Index to_step) {
  copy_matrix<kDirection>(1, n, element_bytes, from, from_step, to, to_step);
}

}  // namespace tenure::sim::cublas
