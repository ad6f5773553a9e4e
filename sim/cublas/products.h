#pragma once

// gemv and gemm, alone and in batches. The parameters have the BLAS's names.

#include <cblas.h>

#include <bit>

#include "sim/cublas/operands.h"

namespace tenure::sim::cublas {

/// One operand of each product in a batch: in a list on the device, or evenly spaced.
template <class T>
struct Batch {
  const T* first = nullptr;
  long long stride = 0;
  const T* const* list = nullptr;

  const T* at(Operands& in, Index i) const {
    return list != nullptr ? *in.read(vector(list + i, 1)) : first + i * stride;
  }
};

template <class T>
Batch<T> listed(const T* const* list) {
  return {.list = list};
}

inline CBLAS_TRANSPOSE transposition(cublasOperation_t operation) {
  require(operation <= CUBLAS_OP_C);
  return std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[operation];
}

/// As the BLAS has it, a factor of zero means that what it multiplies is not read.
template <class T>
const T* read_unless_zero(Operands& in, T factor, const Array<T>& array) {
  return is_zero(factor) ? nullptr : in.read(array);
}

template <class T>
void queue_gemv(cublasHandle_t handle, cublasOperation_t trans, Index m, Index n, const T* alpha,
                Batch<T> a, Index lda, Batch<T> x, Index incx, const T* beta, Batch<T> y,
                Index incy, Index count) {
  require(m >= 0 && n >= 0 && lda >= std::max<Index>(m, 1) && incx != 0 && incy != 0 && count >= 0);
  const Index x_length = trans == CUBLAS_OP_N ? n : m;
  const Index y_length = trans == CUBLAS_OP_N ? m : n;
  queue(handle, [=, how = transposition(trans), alphas = Input(handle, alpha),
                 betas = Input(handle, beta)](Operands& in) {
    for (Index i = 0; i < count && m != 0 && n != 0; ++i) {
      const T alpha = alphas(in);
      const T beta = betas(in);
      const Array<T> result = vector(y.at(in, i), y_length, incy);
      read_unless_zero(in, beta, result);
      pick<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
          CblasColMajor, how, m, n, pass(alpha),
          read_unless_zero(in, alpha, matrix(a.at(in, i), m, n, lda)), lda,
          read_unless_zero(in, alpha, vector(x.at(in, i), x_length, incx)), incx, pass(beta),
          in.write(result), incy);
    }
  });
}

template <class T>
void gemv(cublasHandle_t handle, cublasOperation_t trans, Index m, Index n, const T* alpha,
          const T* a, Index lda, const T* x, Index incx, const T* beta, T* y, Index incy) {
  queue_gemv<T>(handle, trans, m, n, alpha, {a}, lda, {x}, incx, beta, {y}, incy, 1);
}

template <class T>
void gemv_batched(cublasHandle_t handle, cublasOperation_t trans, Index m, Index n, const T* alpha,
                  const T* const* a, Index lda, const T* const* x, Index incx, const T* beta,
                  T* const* y, Index incy, Index count) {
  queue_gemv(handle, trans, m, n, alpha, listed(a), lda, listed(x), incx, beta, listed<T>(y), incy,
             count);
}

template <class T>
void gemv_strided(cublasHandle_t handle, cublasOperation_t trans, Index m, Index n, const T* alpha,
                  const T* a, Index lda, long long a_stride, const T* x, Index incx,
                  long long x_stride, const T* beta, T* y, Index incy, long long y_stride,
                  Index count) {
  queue_gemv<T>(handle, trans, m, n, alpha, {a, a_stride}, lda, {x, x_stride}, incx, beta,
                {y, y_stride}, incy, count);
}

/// The sizes of C = op(A) op(B), where C is m by n.
struct ProductShape {
  cublasOperation_t transa, transb;
  Index m, n, k, lda, ldb, ldc;
};

template <class T>
void queue_gemm(cublasHandle_t handle, ProductShape s, const T* alpha, Batch<T> a, Batch<T> b,
                const T* beta, Batch<T> c, Index count) {
  using Size = std::pair<Index, Index>;
  const Size a_size = s.transa == CUBLAS_OP_N ? Size(s.m, s.k) : Size(s.k, s.m);
  const Size b_size = s.transb == CUBLAS_OP_N ? Size(s.k, s.n) : Size(s.n, s.k);
  require(std::min({s.m, s.n, s.k, count}) >= 0 && std::min({s.lda, s.ldb, s.ldc}) >= 1 &&
          s.lda >= a_size.first && s.ldb >= b_size.first && s.ldc >= s.m);
  queue(handle, [=, how_a = transposition(s.transa), how_b = transposition(s.transb),
                 alphas = Input(handle, alpha), betas = Input(handle, beta)](Operands& in) {
    for (Index i = 0; i < count && s.m != 0 && s.n != 0; ++i) {
      const T alpha = alphas(in);
      const T beta = betas(in);
      const Array<T> result = matrix(c.at(in, i), s.m, s.n, s.ldc);
      read_unless_zero(in, beta, result);
      pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
          CblasColMajor, how_a, how_b, s.m, s.n, s.k, pass(alpha),
          read_unless_zero(in, alpha, matrix(a.at(in, i), a_size.first, a_size.second, s.lda)),
          s.lda,
          read_unless_zero(in, alpha, matrix(b.at(in, i), b_size.first, b_size.second, s.ldb)),
          s.ldb, pass(beta), in.write(result), s.ldc);
    }
  });
}

template <class T>
void gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Index m,
          Index n, Index k, const T* alpha, const T* a, Index lda, const T* b, Index ldb,
          const T* beta, T* c, Index ldc) {
  queue_gemm<T>(handle, {transa, transb, m, n, k, lda, ldb, ldc}, alpha, {a}, {b}, beta, {c}, 1);
}

template <class T>
void gemm_batched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                  Index m, Index n, Index k, const T* alpha, const T* const* a, Index lda,
                  const T* const* b, Index ldb, const T* beta, T* const* c, Index ldc,
                  Index count) {
  queue_gemm(handle, {transa, transb, m, n, k, lda, ldb, ldc}, alpha, listed(a), listed(b), beta,
             listed<T>(c), count);
}

template <class T>
void gemm_strided(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                  Index m, Index n, Index k, const T* alpha, const T* a, Index lda,
                  long long a_stride, const T* b, Index ldb, long long b_stride, const T* beta,
                  T* c, Index ldc, long long c_stride, Index count) {
  queue_gemm<T>(handle, {transa, transb, m, n, k, lda, ldb, ldc}, alpha, {a, a_stride},
                {b, b_stride}, beta, {c, c_stride}, count);
}

// The forms that take their types as arguments, where those are all one of the four.

struct ProductTypes {
  cudaDataType_t a, b, c;
  cublasComputeType_t compute;
};

inline void queue_gemm_ex(cublasHandle_t handle, ProductShape shape, ProductTypes types,
                          const void* alpha, Batch<void> a, Batch<void> b, const void* beta,
                          Batch<void> c, Index count) {
  const auto queue_as = [&]<class T>(T) {
    const bool computes_doubles =
        types.compute == CUBLAS_COMPUTE_64F || types.compute == CUBLAS_COMPUTE_64F_PEDANTIC;
    if (types.a != types.c || types.b != types.c ||
        computes_doubles != std::is_same_v<Real<T>, double>)
      lack("cuBLAS's products of mixed types");
    const auto typed = [](Batch<void> batch) { return std::bit_cast<Batch<T>>(batch); };
    queue_gemm(handle, shape, static_cast<const T*>(alpha), typed(a), typed(b),
               static_cast<const T*>(beta), typed(c), count);
  };
  switch (types.c) {
    case CUDA_R_32F: return queue_as(float{});
    case CUDA_R_64F: return queue_as(double{});
    case CUDA_C_32F: return queue_as(float2{});
    case CUDA_C_64F: return queue_as(double2{});
    default: lack("cuBLAS's products of integers and of narrow floats");
  }
}

inline void gemm_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                    Index m, Index n, Index k, const void* alpha, const void* a,
                    cudaDataType_t a_type, Index lda, const void* b, cudaDataType_t b_type,
                    Index ldb, const void* beta, void* c, cudaDataType_t c_type, Index ldc,
                    cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  queue_gemm_ex(handle, {transa, transb, m, n, k, lda, ldb, ldc}, {a_type, b_type, c_type, compute},
                alpha, {a}, {b}, beta, {c}, 1);
}

inline void gemm_batched_ex(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, Index m, Index n, Index k, const void* alpha,
                            const void* const* a, cudaDataType_t a_type, Index lda,
                            const void* const* b, cudaDataType_t b_type, Index ldb,
                            const void* beta, void* const* c, cudaDataType_t c_type, Index ldc,
                            Index count, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
  queue_gemm_ex(handle, {transa, transb, m, n, k, lda, ldb, ldc}, {a_type, b_type, c_type, compute},
                alpha, listed(a), listed(b), beta, listed<void>(c), count);
}

inline void gemm_strided_ex(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, Index m, Index n, Index k, const void* alpha,
                            const void* a, cudaDataType_t a_type, Index lda, long long a_stride,
                            const void* b, cudaDataType_t b_type, Index ldb, long long b_stride,
                            const void* beta, void* c, cudaDataType_t c_type, Index ldc,
                            long long c_stride, Index count, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
  queue_gemm_ex(handle, {transa, transb, m, n, k, lda, ldb, ldc}, {a_type, b_type, c_type, compute},
                alpha, {a, a_stride}, {b, b_stride}, beta, {c, c_stride}, count);
}

}  // namespace tenure::sim::cublas
