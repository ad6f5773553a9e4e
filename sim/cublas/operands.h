#pragma once

// How a routine is queued, and how it then reaches its operands.

#include <cstdlib>
#include <tuple>

#include "sim/cublas/call.h"

namespace tenure::sim::cublas {

template <class T>
inline constexpr bool kIsComplex = std::is_class_v<T>;

/// The type of T's parts.
template <class T>
using Real = std::conditional_t<sizeof(T) == (kIsComplex<T> ? 8 : 4), float, double>;

/// T's own among the BLAS's four.
template <class T>
auto pick(auto single, auto twice, auto complex_single, auto complex_twice) {
  return std::get<2 * kIsComplex<T> + std::is_same_v<Real<T>, double>>(
      std::tuple(single, twice, complex_single, complex_twice));
}

/// The BLAS takes a real number as it is, and a complex one by its address.
template <class T>
auto pass(const T& value) {
  if constexpr (kIsComplex<T>)
    return &value;
  else
    return value;
}

template <class T>
bool is_zero(T value) {
  if constexpr (kIsComplex<T>)
    return value.x == 0 && value.y == 0;
  else
    return value == 0;
}

/// Elements in the device's memory.
template <class T>
struct Array : cuda::Elements {};

/// By columns.
template <class T>
Array<T> matrix(const T* start, Index rows, Index columns, Index pitch) {
  return {{cudart::address_of(start), sizeof(T), static_cast<uint64_t>(rows),
           static_cast<uint64_t>(columns), pitch * sizeof(T)}};
}

/// With a negative step the BLAS starts at the other end of the same elements.
template <class T>
Array<T> vector(const T* start, Index n, Index step = 1) {
  if (std::abs(step) <= 1)
    return matrix(start, step == 0 ? std::min<Index>(n, 1) : n, 1, 0);
  return matrix(start, 1, n, std::abs(step));
}

/// The host's addresses of a running routine's operands. Each is null for an empty array.
class Operands {
 public:
  using Purpose = cuda::RoutineMemory::Purpose;
  /// Ends the routine. The driver has told of it.
  struct WrongAccess {};

  explicit Operands(cuda::RoutineMemory& memory) : memory_(memory) {}

  template <class T>
  const T* read(const Array<T>& array, Purpose purpose = Purpose::kCompute) {
    return is_empty(array) ? nullptr
                           : reinterpret_cast<const T*>(existing(memory_.read(array, purpose)));
  }
  template <class T>
  T* write(const Array<T>& array) {
    return is_empty(array) ? nullptr : reinterpret_cast<T*>(existing(memory_.write(array)));
  }
  template <class T>
  T* update(const Array<T>& array, Purpose purpose = Purpose::kCompute) {
    read(array, purpose);
    return write(array);
  }

 private:
  static bool is_empty(const cuda::Elements& array) { return array.length == 0 || array.runs == 0; }
  template <class Byte>
  static Byte* existing(Byte* data) {
    if (data == nullptr)
      throw WrongAccess{};
    return data;
  }

  cuda::RoutineMemory& memory_;
};

/// Values that are the host's, and are taken at the call, or the device's, and are taken when the
/// routine runs. The handle's pointer mode says which.
template <class T, size_t kCount = 1>
class Input {
 public:
  Input(cublasHandle_t handle, const T* values) {
    require(values != nullptr);
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
      on_device_ = values;
    else
      std::copy_n(values, kCount, taken_.begin());
  }

  const T* all(Operands& operands) const {
    return on_device_ != nullptr ? operands.read(vector(on_device_, kCount)) : taken_.data();
  }
  T operator()(Operands& operands) const { return *all(operands); }

 private:
  const T* on_device_ = nullptr;
  std::array<T, kCount> taken_{};
};

/// Where a routine's result goes, likewise. The call waits for one that is the host's.
template <class T, size_t kCount = 1>
class Output {
 public:
  Output(cublasHandle_t handle, T* values)
      : values_(values), is_on_device_(handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    require(values != nullptr);
  }

  T* write(Operands& operands) const {
    return is_on_device_ ? operands.write(vector(values_, kCount)) : values_;
  }
  T* update(Operands& operands) const {
    return is_on_device_ ? operands.update(vector(values_, kCount)) : values_;
  }

 private:
  T* values_;
  bool is_on_device_;
};

/// Queues it in the handle's stream.
void queue(cublasHandle_t handle, std::function<void(Operands&)> routine);
/// For one that has an Output.
void queue_for_result(cublasHandle_t handle, std::function<void(Operands&)> routine);

}  // namespace tenure::sim::cublas
