// cuBLAS's routines give what their definitions say, with steps, padding and transposes.
// REQUIRES: cublas-header
// RUN: c++ -std=c++17 -x c++ %s -I%S/Inputs -I%S/../constructs/Inputs -I%{cache}/cuda/include \
// RUN:   -L%{cache}/cuda/lib64 -lcudart -lcublas -o %t
// RUN: %clean %t

#include <cublas_v2.h>

#include <algorithm>
#include <complex>
#include <tuple>

#include "cuda_test.h"

#define BLAS(call) EXPECT_EQ(call, CUBLAS_STATUS_SUCCESS)

static cublasHandle_t handle;

/// Small whole numbers, so that every precision is exact.
template <class T>
static T number(int i) {
  if constexpr (std::is_floating_point_v<T>)
    return i * 7 % 11 - 5;
  else
    return T(i * 7 % 11 - 5, i * 3 % 5 - 2);
}

template <class T>
static T conjugate(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return value;
  else
    return std::conj(value);
}

/// An array on the device, and what the host expects it to hold. G is cuBLAS's name for T.
template <class T, class G>
struct Twin {
  static constexpr int kCount = 200;

  explicit Twin(int seed) {
    for (int i = 0; i < kCount; ++i)
      host[i] = number<T>(seed + i);
    OK(cudaMalloc(&device, sizeof host));
    BLAS(cublasSetVector(kCount, sizeof(T), host, 1, device, 1));
  }
  ~Twin() {
    T found[kCount];
    BLAS(cublasGetMatrix(20, 10, sizeof(T), device, 20, found, 20));
    for (int i = 0; i < kCount; ++i)
      EXPECT(found[i] == host[i]);
    OK(cudaFree(device));
  }

  T host[kCount];
  G* device;
};

#define ROUTINES(P)                                                                    \
  cublas##P##axpy, cublas##P##scal, cublas##P##copy, cublas##P##swap, cublas##P##gemv, \
      cublas##P##gemm, cublas##P##gemmBatched, cublas##P##gemmStridedBatched

template <class T, class G, class... F>
static void try_type(F... functions) {
  const auto [axpy, scal, copy, swap, gemv, gemm, listed, strided, dot] = std::tuple(functions...);
  alignas(16) const T alpha = number<T>(1), beta = number<T>(2);
  const G *a = reinterpret_cast<const G*>(&alpha), *b = reinterpret_cast<const G*>(&beta);
  Twin<T, G> x(0), y(3), z(7);

  BLAS(axpy(handle, 70, a, x.device, 2, y.device, -1));
  BLAS(scal(handle, 9, b, x.device, 3));
  BLAS(copy(handle, 5, x.device, 1, z.device, 4));
  BLAS(swap(handle, 4, y.device, 1, z.device + 1, 1));
  for (int i = 0; i < 70; ++i)
    y.host[69 - i] += alpha * x.host[2 * i];
  for (int i = 0; i < 9; ++i)
    x.host[3 * i] *= beta;
  for (int i = 0; i < 5; ++i)
    z.host[4 * i] = x.host[i];
  std::swap_ranges(y.host, y.host + 4, z.host + 1);

  alignas(16) T product, sum = 0;
  BLAS(dot(handle, 10, x.device, 1, y.device, 2, reinterpret_cast<G*>(&product)));
  for (int i = 0; i < 10; ++i)
    sum += conjugate(x.host[i]) * y.host[2 * i];
  EXPECT(product == sum);

  // z = alpha x' y + beta z, where x is 4 by 3 and z is 3 by `columns`, all with columns 5 apart.
  const auto multiply = [&](int start, int columns) {
    for (int j = 0; j < columns; ++j) {
      for (int i = 0; i < 3; ++i) {
        T& result = z.host[start + i + 5 * j] *= beta;
        for (int k = 0; k < 4; ++k)
          result += alpha * conjugate(x.host[start + k + 5 * i]) * y.host[start + k + 5 * j];
      }
    }
  };
  BLAS(gemv(handle, CUBLAS_OP_C, 4, 3, a, x.device, 5, y.device, 1, b, z.device, 1));
  multiply(0, 1);
  BLAS(
      gemm(handle, CUBLAS_OP_C, CUBLAS_OP_N, 3, 2, 4, a, x.device, 5, y.device, 5, b, z.device, 5));
  multiply(0, 2);
  BLAS(strided(handle, CUBLAS_OP_C, CUBLAS_OP_N, 3, 2, 4, a, x.device, 5, 50, y.device, 5, 50, b,
               z.device, 5, 50, 2));
  multiply(0, 2), multiply(50, 2);

  G* const pointers[] = {x.device + 100, x.device + 20,  y.device + 100,
                         y.device + 20,  z.device + 100, z.device + 20};
  G** lists;
  OK(cudaMalloc(&lists, sizeof pointers));
  OK(cudaMemcpy(lists, pointers, sizeof pointers, cudaMemcpyHostToDevice));
  BLAS(listed(handle, CUBLAS_OP_C, CUBLAS_OP_N, 3, 2, 4, a, lists, 5, lists + 2, 5, b, lists + 4, 5,
              2));
  multiply(100, 2), multiply(20, 2);
  OK(cudaFree(lists));
}

static void try_the_rest() {
  double* v;
  OK(cudaMallocManaged(&v, 8 * sizeof(double)));
  const double given[] = {3, -4, 1, 2, 0, 0, 0, 0};
  OK(cudaMemcpy(v, given, sizeof given, cudaMemcpyDefault));
  double result;
  int index;
  int64_t wide_index;
  BLAS(cublasDnrm2(handle, 2, v, 1, &result));
  EXPECT_EQ(result, 5);
  BLAS(cublasDzasum(handle, 2, reinterpret_cast<cuDoubleComplex*>(v), 1, &result));
  EXPECT_EQ(result, 10);
  BLAS(cublasIdamax(handle, 4, v, 1, &index));
  BLAS(cublasIdamin_64(handle, 4, v, 1, &wide_index));
  EXPECT(index == 2 && wide_index == 3);

  double a = 0, b = 2, c, s;
  BLAS(cublasDrotg(handle, &a, &b, &c, &s));
  BLAS(cublasDrot(handle, 2, v, 1, v + 2, 1, &c, &s));
  const double rotation[] = {-1, 1, 0, 10, 1};
  BLAS(cublasDrotm(handle, 1, v, 1, v + 1, 1, rotation));
  OK(cudaDeviceSynchronize());
  EXPECT(v[0] == 21 && v[1] == 2 && v[2] == -3 && v[3] == 4);

  // In this mode one routine can use another's result, and the host waits for neither.
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  BLAS(cublasSetStream(handle, stream));
  BLAS(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  BLAS(cublasDnrm2(handle, 2, v + 2, 1, v + 4));
  BLAS(cublasDscal(handle, 1, v + 4, v + 1, 1));
  BLAS(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, v + 4, v, CUDA_R_64F, 1, v + 1,
                    CUDA_R_64F, 1, v + 5, v + 6, CUDA_R_64F, 1, CUBLAS_COMPUTE_64F,
                    CUBLAS_GEMM_DEFAULT));
  OK(cudaStreamSynchronize(stream));
  EXPECT_EQ(v[6], 5 * 21 * 10);
  OK(cudaStreamDestroy(stream));
  OK(cudaFree(v));
}

int main() {
  BLAS(cublasCreate(&handle));
  try_type<float, float>(ROUTINES(S), cublasSdot);
  try_type<double, double>(ROUTINES(D), cublasDdot);
  try_type<std::complex<float>, cuComplex>(ROUTINES(C), cublasCdotc);
  try_type<std::complex<double>, cuDoubleComplex>(ROUTINES(Z), cublasZdotc);
  try_the_rest();
  BLAS(cublasDestroy(handle));
}
