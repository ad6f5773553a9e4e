#pragma once

// The frame of cuBLAS's functions.

#include <algorithm>
#include <new>
#include <utility>

#include "sim/cublas/types.h"
#include "sim/cudart/contexts.h"

/// The program serialises its use of one.
struct cublasContext {  // NOLINT(readability-identifier-naming)
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics_mode{};
  cublasMath_t math_mode{};
};

namespace tenure::sim::cublas {

/// A size or an increment. It is an int, except in the functions whose names end in _64.
using Index = int64_t;

/// Ends a call early. serve() catches it.
struct Failure {
  cublasStatus_t status;
};

inline void require(bool condition, cublasStatus_t status = CUBLAS_STATUS_INVALID_VALUE) {
  if (!condition)
    throw Failure{status};
}

[[noreturn]] inline void lack(const char* what) {
  tenure_cuda_report_lack(what);
  throw Failure{CUBLAS_STATUS_NOT_SUPPORTED};
}

/// Runs `body` as the program's call of `name`.
cublasStatus_t serve(const char* name, const std::function<void()>& body) noexcept;

/// Fails unless cublasCreate has made it, and it has not been destroyed.
void check_handle(cublasHandle_t handle);

template <size_t kSize>
struct Name {
  constexpr Name(const char (&given)[kSize]) {
    std::copy_n(given, kSize, text);
  }  // NOLINT(*-explicit-*)
  char text[kSize]{};
};

/// The exported function for an implementation, with `Int` for each Index.
template <Name kName, class Int, auto kFunction>
struct Entry;

template <Name kName, class Int, class... Parameters, void (*kFunction)(Parameters...)>
struct Entry<kName, Int, kFunction> {
  static cublasStatus_t call(
      std::conditional_t<std::is_same_v<Parameters, Index>, Int, Parameters>... arguments) {
    return serve(kName.text, [&] {
      (admit(arguments), ...);
      kFunction(arguments...);
    });
  }

 private:
  template <class T>
  static void admit(T argument) {
    if constexpr (std::is_same_v<T, cublasHandle_t>)
      check_handle(argument);
    if constexpr (std::is_same_v<T, Index>)
      if (!std::in_range<int>(argument))
        lack("sizes of more than 31 bits in cuBLAS");
  }
};

}  // namespace tenure::sim::cublas
