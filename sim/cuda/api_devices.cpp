// Starting the driver, and what it says about its devices.

#include <cstdio>

#include "sim/cuda/call.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// Attributes that are not listed read as zero, which means that a feature is absent.
int attribute_of(const Context& device, CUdevice_attribute attribute, bool has_unified_memory) {
  constexpr unsigned kAttributeEnd = 148;
  const Model& model = device.model;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kMostThreadsPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return kLargestBlock.x;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return kLargestBlock.y;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return kLargestBlock.z;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return kLargestGrid.x;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: return kLargestGrid.y;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return kLargestGrid.z;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return kSharedBytesPerBlock;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return model.most_shared_bytes_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return model.shared_bytes_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY: return 64 << 10;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return kRegistersPerMultiprocessor;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return ptx::kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 1'000'000;  // kHz
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT: return 512;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT: return 32;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:
      return model.shared_bytes_per_multiprocessor - model.most_shared_bytes_per_block;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return model.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return model.threads_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return model.blocks_per_multiprocessor;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 64;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT: return 2;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return device.device + 1;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return model.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return model.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return has_unified_memory;
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM: return 1;
    default: require(attribute != 0 && attribute < kAttributeEnd); return 0;
  }
}

}  // namespace

CUresult cuInit(unsigned flags) {
  Library::instance().driver.attach_to_process();
  const auto start = [&](Call& call) {
    require(flags == 0);
    require(!call.library.contexts.empty(), CUDA_ERROR_NO_DEVICE);
    call.library.is_initialised = true;
  };
  return Call::run(__func__, start, Call::Needs::kNothing);
}

CUresult cuDriverGetVersion(int* version) {
  return Call::run(
      __func__, [&](Call& call) { give(version, call.library.version); }, Call::Needs::kNothing);
}

CUresult cuDeviceGetCount(int* count) {
  return Call::run(__func__, [&](Call& call) { give(count, call.library.contexts.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return Call::run(__func__, [&](Call& call) { give(device, call.device(ordinal).device); });
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    require(name != nullptr && capacity > 0);
    std::snprintf(name, capacity, "Tenure software GPU (sm_%d)",
                  call.device(device).model.architecture);
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    give(uuid, {"Tenure GPU"});
    uuid->bytes[sizeof uuid->bytes - 1] = static_cast<char>(call.device(device).device);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    give(value, attribute_of(call.device(device), attribute, call.memory.is_unified()));
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return Call::run(__func__, [&](Call& call) {
    call.device(device);
    give(bytes, call.library.driver.settings().memory_bytes);
  });
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return Call::run(
      __func__, [&](Call& call) { give(can_access, &call.device(device) != &call.device(peer)); });
}
