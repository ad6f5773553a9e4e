// The names that the library exports. A test compares each one's type with the toolkit's.

#include "sim/cublas/handles.h"
#include "sim/cublas/level_1.h"
#include "sim/cublas/products.h"
#include "sim/cuda_libraries/export.h"

using namespace tenure::sim::cublas;

// NOLINTBEGIN(bugprone-macro-parentheses)
/// `suffix` is _v2 or nothing, as cublas_v2.h has it.
#define FUNCTION(name, suffix, ...) \
  TENURE_EXPORT(cublas##name##suffix, Entry<"cublas" #name, int, __VA_ARGS__>::call)
#define WIDE(name, suffix, ...) \
  TENURE_EXPORT(cublas##name##suffix##_64, Entry<"cublas" #name "_64", Index, __VA_ARGS__>::call)
#define ROUTINE(name, suffix, ...) \
  FUNCTION(name, suffix, __VA_ARGS__) WIDE(name, suffix, __VA_ARGS__)

#define FOUR_TYPES(name, suffix, function)   \
  ROUTINE(S##name, suffix, function<float>)  \
  ROUTINE(D##name, suffix, function<double>) \
  ROUTINE(C##name, suffix, function<float2>) \
  ROUTINE(Z##name, suffix, function<double2>)
#define SETTING(name, suffix, member)                                                       \
  FUNCTION(Set##name, suffix, set<&cublasContext::member, decltype(cublasContext::member)>) \
  FUNCTION(Get##name, suffix, get<&cublasContext::member, decltype(cublasContext::member)>)
#define COPY(shape, function)                           \
  ROUTINE(Set##shape, , function<Direction::kToDevice>) \
  ROUTINE(Get##shape, , function<Direction::kToHost>)
#define EXTREMES(prefix, T)                                         \
  FUNCTION(prefix##amax, _v2, find_extreme<T, std::greater<>, int>) \
  FUNCTION(prefix##amin, _v2, find_extreme<T, std::less<>, int>)    \
  WIDE(prefix##amax, _v2, find_extreme<T, std::greater<>, Index>)   \
  WIDE(prefix##amin, _v2, find_extreme<T, std::less<>, Index>)
#define REAL_TYPE(letter, T)             \
  ROUTINE(letter##dot, _v2, dot<T>)      \
  ROUTINE(letter##nrm2, _v2, nrm2<T>)    \
  ROUTINE(letter##asum, _v2, asum<T>)    \
  ROUTINE(letter##rotm, _v2, rotm<T>)    \
  FUNCTION(letter##rotmg, _v2, rotmg<T>) \
  FUNCTION(letter##rotg, _v2, rotg<T>)
/// `mixed` starts the names of those that have a real scalar, and `measured` a real result.
#define COMPLEX_TYPE(letter, mixed, measured, T) \
  ROUTINE(letter##dotu, _v2, dot<T, false>)      \
  ROUTINE(letter##dotc, _v2, dot<T, true>)       \
  ROUTINE(letter##gemm3m, , gemm<T>)             \
  ROUTINE(mixed##scal, _v2, scal<T, Real<T>>)    \
  ROUTINE(mixed##rot, _v2, rot<T, Real<T>>)      \
  ROUTINE(measured##nrm2, _v2, nrm2<T>)          \
  ROUTINE(measured##asum, _v2, asum<T>)          \
  FUNCTION(letter##rotg, _v2, rotg<T>)
// NOLINTEND(bugprone-macro-parentheses)

TENURE_EXPORT(cublasGetStatusName, name_of)
TENURE_EXPORT(cublasGetStatusString, text_of)
FUNCTION(Create, _v2, create)
FUNCTION(Destroy, _v2, destroy)
FUNCTION(GetVersion, _v2, get_version)
FUNCTION(GetProperty, , get_property)
FUNCTION(SetWorkspace, _v2, set_workspace)
SETTING(Stream, _v2, stream)
SETTING(PointerMode, _v2, pointer_mode)
SETTING(AtomicsMode, , atomics_mode)
SETTING(MathMode, , math_mode)
COPY(Vector, copy_vector)
COPY(VectorAsync, copy_vector_async)
COPY(Matrix, copy_matrix)
COPY(MatrixAsync, copy_matrix_async)

FOUR_TYPES(axpy, _v2, axpy)
FOUR_TYPES(scal, _v2, scal)
FOUR_TYPES(copy, _v2, copy)
FOUR_TYPES(swap, _v2, swap)
FOUR_TYPES(rot, _v2, rot)
EXTREMES(Is, float)
EXTREMES(Id, double)
EXTREMES(Ic, float2)
EXTREMES(Iz, double2)
REAL_TYPE(S, float)
REAL_TYPE(D, double)
COMPLEX_TYPE(C, Cs, Sc, float2)
COMPLEX_TYPE(Z, Zd, Dz, double2)

FOUR_TYPES(gemv, _v2, gemv)
FOUR_TYPES(gemvBatched, , gemv_batched)
FOUR_TYPES(gemvStridedBatched, , gemv_strided)
FOUR_TYPES(gemm, _v2, gemm)
FOUR_TYPES(gemmBatched, , gemm_batched)
FOUR_TYPES(gemmStridedBatched, , gemm_strided)
ROUTINE(GemmEx, , gemm_ex)
ROUTINE(GemmBatchedEx, , gemm_batched_ex)
ROUTINE(GemmStridedBatchedEx, , gemm_strided_ex)
