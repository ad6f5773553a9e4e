#pragma once

// The types and constants of the CUDA runtime API that Tenure serves, under the vendor's names. A
// test compares each with the toolkit's cuda_runtime_api.h. The enumerations are partial.

#include "dynamic_cuda/api/types.h"

// NOLINTBEGIN(readability-identifier-naming)

using cudaStream_t = CUstream_st*;
using cudaEvent_t = CUevent_st*;
using cudaFunction_t = CUfunc_st*;
using cudaKernel_t = struct CUkern_st*;
using cudaMemPool_t = struct CUmemPoolHandle_st*;
using cudaHostFn_t = void (*)(void* user_data);

/// The driver's statuses have the same numbers as the runtime's for the same things.
enum cudaError : unsigned {
#define TENURE_ERROR(name, number, text) name = (number),
#include "sim/cudart/errors.def"
#undef TENURE_ERROR
};
using cudaError_t = cudaError;
using cudaStreamCallback_t = void (*)(cudaStream_t stream, cudaError_t status, void* user_data);

// These have the driver's numbers too.
enum cudaDeviceAttr : unsigned {};
enum cudaLimit : unsigned {};

enum cudaMemcpyKind : unsigned {
  cudaMemcpyHostToHost = 0,
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
  cudaMemcpyDefault = 4,
};

enum cudaMemoryType : unsigned {
  cudaMemoryTypeUnregistered = 0,
  cudaMemoryTypeHost = 1,
  cudaMemoryTypeDevice = 2,
  cudaMemoryTypeManaged = 3,
};

enum cudaMemoryAdvise : unsigned {
  cudaMemAdviseSetReadMostly = 1,
  cudaMemAdviseUnsetAccessedBy = 6,
};

enum cudaMemPoolAttr : unsigned {
  cudaMemPoolReuseFollowEventDependencies = 1,
  cudaMemPoolAttrReleaseThreshold = 4,
};

enum cudaFuncAttribute : unsigned {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
};

enum cudaFuncCache : unsigned {
  cudaFuncCachePreferNone = 0,
  cudaFuncCachePreferEqual = 3,
};

enum cudaSharedMemConfig : unsigned {
  cudaSharedMemBankSizeFourByte = 1,
  cudaSharedMemBankSizeEightByte = 2,
};

enum cudaStreamCaptureStatus : unsigned { cudaStreamCaptureStatusNone = 0 };

enum cudaChannelFormatKind : unsigned {};

enum cudaLaunchAttributeID : unsigned {
  cudaLaunchAttributeCooperative = 2,
  cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeProgrammaticEvent = 7,
  cudaLaunchAttributeMemSyncDomain = 10,
};

struct dim3 {
  unsigned x, y, z;
};

struct cudaExtent {
  size_t width, height, depth;
};

struct cudaPos {
  size_t x, y, z;
};

struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};

struct cudaMemcpy3DParms {
  struct cudaArray* srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  struct cudaArray* dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

struct cudaMemLocation {
  unsigned type;
  int id;
};

/// CUDA 13 reserves more room after these.
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
  int maxDynamicSharedSizeBytes, preferredShmemCarveout;
  int unused[22];
};

struct cudaLaunchAttribute_st {
  cudaLaunchAttributeID id;
  alignas(8) unsigned val[16];
};

struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute_st* attrs;
  unsigned numAttrs;
};

// NOLINTEND(readability-identifier-naming)
