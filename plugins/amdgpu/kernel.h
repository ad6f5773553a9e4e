#pragma once

#include <span>
#include <vector>

#include "common/device/backend.h"
#include "common/image/amdgpu_metadata.h"
#include "dynamic_hsa/api/hsa.h"
#include "plugins/amdgpu/packet.h"

namespace tenure::amdgpu {

/// Lays out a kernel's argument block and dispatch packet as its metadata says. It calls nothing.
class Kernel final : public backend::Kernel {
 public:
  /// `descriptor` is where the loader put the kernel's descriptor.
  Kernel(const AmdgpuKernelMetadata& metadata, DeviceAddress descriptor,
         uint32_t dynamic_stack_bytes);

  size_t argument_bytes() const { return argument_bytes_; }

  /// A dispatch packet counts work-items in 32 bits.
  static Status check_grid(const LaunchShape& shape);

  /// Fills all of `block`, which has argument_bytes(). What has no value here is zero.
  void write_arguments(std::span<std::byte> block, std::span<const Argument> arguments,
                       const LaunchShape& shape, const hsa_queue_t* queue) const;

  Packet dispatch(const LaunchShape& shape, std::byte* arguments, Order order,
                  hsa_signal_t done) const;

 private:
  struct Slot {
    uint32_t offset;
    uint32_t size;
  };
  struct HiddenSlot : Slot {
    /// An index into the table of hidden arguments that we supply.
    size_t which;
  };

  DeviceAddress descriptor_;
  size_t argument_bytes_;
  uint32_t private_bytes_;
  std::vector<Slot> explicit_slots_;
  std::vector<HiddenSlot> hidden_slots_;
};

}  // namespace tenure::amdgpu
