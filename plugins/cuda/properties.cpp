#include "plugins/cuda/properties.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace tenure::cuda {
namespace {

/// Reads a device's attributes until one fails, and from then on gives zero.
class Attributes {
 public:
  Attributes(const Library& library, CUdevice device) : library_(library), device_(device) {}

  uint32_t operator[](CUdevice_attribute attribute) {
    int value = 0;
    if (status_)
      status_ = TENURE_CUDA(library_, cuDeviceGetAttribute, &value, attribute, device_);
    return value;
  }

  const Status& status() const { return status_; }

 private:
  const Library& library_;
  CUdevice device_;
  Status status_;
};

void read_limits(Attributes& attributes, DeviceProperties& properties) {
  constexpr uint32_t kWarpSize = 32;
  const uint32_t resident_threads = attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR];
  properties.compute_units = attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT];
  properties.warp_size = kWarpSize;
  properties.max_warps_per_compute_unit = resident_threads / kWarpSize;
  properties.max_threads_per_block = attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK];
  properties.max_blocks = attributes[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
  properties.shared_bytes_per_block =
      std::max(attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK],
               attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN]);

  // Twice the blocks that fit at once, so that those which end early leave no unit idle.
  properties.preferred_threads = 4 * kWarpSize;
  properties.preferred_blocks =
      2 * properties.compute_units * (resident_threads / properties.preferred_threads);
}

void read_details(Attributes& attributes, DeviceProperties& properties) {
  auto& details = properties.details;
  details.emplace_back("PCI address", fmt::format("{:04x}:{:02x}:{:02x}.0",
                                                  attributes[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID],
                                                  attributes[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID],
                                                  attributes[CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID]));
  details.emplace_back("L2 cache", format_size(attributes[CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE]));
  details.emplace_back("ECC", attributes[CU_DEVICE_ATTRIBUTE_ECC_ENABLED] != 0 ? "on" : "off");
}

}  // namespace

Result<DeviceProperties> query_properties(const Library& library, CUdevice device) {
  std::array<char, 256> name{};
  size_t memory_bytes = 0;
  int version = 0;
  TENURE_TRY(TENURE_CUDA(library, cuDeviceGetName, name.data(), name.size() - 1, device));
  TENURE_TRY(TENURE_CUDA(library, cuDeviceTotalMem, &memory_bytes, device));
  TENURE_TRY(TENURE_CUDA(library, cuDriverGetVersion, &version));

  Attributes attributes(library, device);
  DeviceProperties properties{
      .name = name.data(),
      .architecture =
          fmt::format("sm_{}{}", attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR],
                      attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR]),
      .memory_bytes = memory_bytes,
      .clock_frequency = 1'000'000'000,  // %globaltimer counts nanoseconds.
      .details = {{"driver", fmt::format("CUDA {}.{}, {}", version / 1000, version % 1000 / 10,
                                         library.path())}}};
  if (attributes[CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] == 0)
    properties.why_no_host_access = "it cannot reach pageable host memory, which takes HMM or ATS";
  properties.migrates_managed_memory =
      attributes[CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS] != 0;
  read_limits(attributes, properties);
  read_details(attributes, properties);
  TENURE_TRY(attributes.status());
  return properties;
}

}  // namespace tenure::cuda
