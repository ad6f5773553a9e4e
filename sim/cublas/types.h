#pragma once

// The types and constants of cuBLAS that Tenure serves, under the vendor's names. A test compares
// each with the toolkit's cublas_v2.h. The enumerations are partial.

#include "dynamic_cuda/api/types.h"

// NOLINTBEGIN(readability-identifier-naming)

using cublasHandle_t = struct cublasContext*;

struct alignas(8) float2 {
  float x, y;
};

struct alignas(16) double2 {
  double x, y;
};

enum cublasStatus_t : unsigned {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_NOT_INITIALIZED = 1,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
};

enum cublasOperation_t : unsigned { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1, CUBLAS_OP_C = 2 };

enum cublasPointerMode_t : unsigned {
  CUBLAS_POINTER_MODE_HOST = 0,
  CUBLAS_POINTER_MODE_DEVICE = 1
};

// These allow faster and less exact ways, which are never taken.
enum cublasAtomicsMode_t : unsigned {};
enum cublasMath_t : unsigned {};
enum cublasGemmAlgo_t : int {};

enum cudaDataType_t : unsigned { CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_C_32F = 4, CUDA_C_64F = 5 };

enum cublasComputeType_t : unsigned { CUBLAS_COMPUTE_64F = 70, CUBLAS_COMPUTE_64F_PEDANTIC = 71 };

enum libraryPropertyType_t : unsigned { MAJOR_VERSION = 0, PATCH_LEVEL = 2 };

// NOLINTEND(readability-identifier-naming)
