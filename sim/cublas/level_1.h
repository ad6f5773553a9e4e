#pragma once

// The routines on vectors. The parameters have the BLAS's names.

#include <cblas.h>

#include <cmath>
#include <complex>

#include "sim/cublas/operands.h"

namespace tenure::sim::cublas {

/// With no elements these have nothing to do, and some also with a step that is not positive.
inline Index length_of(Index n, Index step = 1) { return step > 0 ? std::max<Index>(n, 0) : 0; }

/// Runs `compute(x, y)`, with the host's addresses of two vectors that it changes.
template <class T, class Compute>
void update_both(cublasHandle_t handle, Index n, T* x, Index incx, T* y, Index incy,
                 Operands::Purpose purpose, Compute compute) {
  queue(handle, [=](Operands& in) {
    compute(in, in.update(vector(x, length_of(n), incx), purpose),
            in.update(vector(y, length_of(n), incy), purpose));
  });
}

template <class T>
void axpy(cublasHandle_t handle, Index n, const T* alpha, const T* x, Index incx, T* y,
          Index incy) {
  queue(handle, [=, n = length_of(n), alpha = Input(handle, alpha)](Operands& in) {
    pick<T>(cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy)(
        n, pass(alpha(in)), in.read(vector(x, n, incx)), incx, in.update(vector(y, n, incy)), incy);
  });
}

template <class T, class Factor = T>
void scal(cublasHandle_t handle, Index n, const Factor* alpha, T* x, Index incx) {
  queue(handle, [=, n = length_of(n, incx), alpha = Input(handle, alpha)](Operands& in) {
    T* const values = in.update(vector(x, n, incx));
    if constexpr (kIsComplex<Factor>)
      pick<T>(0, 0, cblas_cscal, cblas_zscal)(n, pass(alpha(in)), values, incx);
    else
      pick<T>(cblas_sscal, cblas_dscal, cblas_csscal, cblas_zdscal)(n, alpha(in), values, incx);
  });
}

template <class T>
void copy(cublasHandle_t handle, Index n, const T* x, Index incx, T* y, Index incy) {
  queue(handle, [=, n = length_of(n)](Operands& in) {
    pick<T>(cblas_scopy, cblas_dcopy, cblas_ccopy, cblas_zcopy)(
        n, in.read(vector(x, n, incx), Operands::Purpose::kCopy), incx,
        in.write(vector(y, n, incy)), incy);
  });
}

template <class T>
void swap(cublasHandle_t handle, Index n, T* x, Index incx, T* y, Index incy) {
  update_both(handle, n, x, incx, y, incy, Operands::Purpose::kCopy, [=](Operands&, T* xs, T* ys) {
    pick<T>(cblas_sswap, cblas_dswap, cblas_cswap, cblas_zswap)(n, xs, incx, ys, incy);
  });
}

template <class T, bool kConjugates = false>
void dot(cublasHandle_t handle, Index n, const T* x, Index incx, const T* y, Index incy,
         T* result) {
  queue_for_result(handle, [=, n = length_of(n), result = Output(handle, result)](Operands& in) {
    const T* const xs = in.read(vector(x, n, incx));
    const T* const ys = in.read(vector(y, n, incy));
    const auto compute =
        pick<T>(cblas_sdot, cblas_ddot, kConjugates ? cblas_cdotc_sub : cblas_cdotu_sub,
                kConjugates ? cblas_zdotc_sub : cblas_zdotu_sub);
    if constexpr (kIsComplex<T>)
      compute(n, xs, incx, ys, incy, result.write(in));
    else
      *result.write(in) = compute(n, xs, incx, ys, incy);
  });
}

/// The result is `compute(n, x, incx)`, or zero if there are no elements.
template <class T, class Result, class Compute>
void reduce(cublasHandle_t handle, Index n, const T* x, Index incx, Result* result,
            Compute compute) {
  queue_for_result(
      handle, [=, n = length_of(n, incx), result = Output(handle, result)](Operands& in) {
        const Result value = n == 0 ? 0 : compute(n, in.read(vector(x, n, incx)), incx);
        *result.write(in) = value;
      });
}

template <class T>
void nrm2(cublasHandle_t handle, Index n, const T* x, Index incx, Real<T>* result) {
  reduce(handle, n, x, incx, result, pick<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2));
}

template <class T>
void asum(cublasHandle_t handle, Index n, const T* x, Index incx, Real<T>* result) {
  reduce(handle, n, x, incx, result, pick<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum));
}

/// The first element of the greatest or least magnitude, counted from one. The BLAS has no amin.
template <class T, class Better, class Int>
void find_extreme(cublasHandle_t handle, Index n, const T* x, Index incx, Int* result) {
  reduce(handle, n, x, incx, result, [](Index count, const T* values, Index step) {
    const auto magnitude = [&](Index i) {
      if constexpr (kIsComplex<T>)
        return std::abs(values[i * step].x) + std::abs(values[i * step].y);
      else
        return std::abs(values[i * step]);
    };
    Index best = 0;
    for (Index i = 1; i < count; ++i)
      best = Better()(magnitude(i), magnitude(best)) ? i : best;
    return best + 1;
  });
}

/// T as a type that has arithmetic, and the same layout.
template <class T>
using Number = std::conditional_t<kIsComplex<T>, std::complex<Real<T>>, T>;

template <class T>
T conjugate(T value) {
  if constexpr (kIsComplex<T>)
    return std::conj(value);
  else
    return value;
}

/// The BLAS has none with a complex sine.
template <class T, class Sine = T>
void rot(cublasHandle_t handle, Index n, T* x, Index incx, T* y, Index incy, const Real<T>* c,
         const Sine* s) {
  update_both(handle, n, x, incx, y, incy, Operands::Purpose::kCompute,
              [=, c = Input(handle, c), s = Input(handle, s)](Operands& in, T* xs, T* ys) {
                const Real<T> cosine = c(in);
                const Number<Sine> sine = *reinterpret_cast<const Number<Sine>*>(s.all(in));
                const auto at = [&](T* values, Index step, Index i) -> Number<T>& {
                  return reinterpret_cast<Number<T>*>(values)[(step < 0 ? i + 1 - n : i) * step];
                };
                for (Index i = 0; i < n; ++i) {
                  Number<T>& a = at(xs, incx, i);
                  Number<T>& b = at(ys, incy, i);
                  std::tie(a, b) =
                      std::pair(cosine * a + sine * b, cosine * b - conjugate(sine) * a);
                }
              });
}

template <class T>
void rotg(cublasHandle_t handle, T* a, T* b, Real<T>* c, T* s) {
  queue_for_result(handle, [a = Output(handle, a), b = Output(handle, b), c = Output(handle, c),
                            s = Output(handle, s)](Operands& in) {
    pick<T>(cblas_srotg, cblas_drotg, cblas_crotg, cblas_zrotg)(a.update(in), b.update(in),
                                                                c.write(in), s.write(in));
  });
}

inline constexpr size_t kRotationValues = 5;

template <class T>
void rotm(cublasHandle_t handle, Index n, T* x, Index incx, T* y, Index incy, const T* param) {
  update_both(handle, n, x, incx, y, incy, Operands::Purpose::kCompute,
              [=, param = Input<T, kRotationValues>(handle, param)](Operands& in, T* xs, T* ys) {
                pick<T>(cblas_srotm, cblas_drotm, 0, 0)(n, xs, incx, ys, incy, param.all(in));
              });
}

template <class T>
void rotmg(cublasHandle_t handle, T* d1, T* d2, T* x1, const T* y1, T* param) {
  queue_for_result(handle, [d1 = Output(handle, d1), d2 = Output(handle, d2),
                            x1 = Output(handle, x1), y1 = Input(handle, y1),
                            param = Output<T, kRotationValues>(handle, param)](Operands& in) {
    T* const values = param.write(in);
    std::fill_n(values, kRotationValues, 0);  // The BLAS leaves out those that the flag implies.
    pick<T>(cblas_srotmg, cblas_drotmg, 0, 0)(d1.update(in), d2.update(in), x1.update(in), y1(in),
                                              values);
  });
}

}  // namespace tenure::sim::cublas
