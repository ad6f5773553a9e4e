#pragma once

#include <tenure/plugin_abi.h>

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/device/device.h"
#include "common/openmp/llvm_version.h"
#include "common/openmp/region.h"

namespace tenure::openmp {

/// Our side of the device runtime, LLVM's or ours, that is in every GPU image: the variables that
/// it expects us to set, the memory behind them, and those in which it describes its kernels.
class DeviceRuntime {
 public:
  /// Sets the variables. Nothing of `image` or `entries` is read afterwards.
  static Result<DeviceRuntime> prepare(Device& device, int device_count, Module& module,
                                       const Image& image, std::span<const tgt_entry> entries);

  /// How a kernel that clang `compiler` built is launched.
  Result<Region::Convention> convention_of(const backend::Kernel& kernel,
                                           LlvmVersion compiler) const;

 private:
  DeviceRuntime(Device& device, Module& module) : device_(&device), module_(&module) {}

  Status write_if_present(const std::string& name, Bytes value);
  /// Fills as much of `value` as the variable has. Answers false if there is no such variable.
  Result<bool> read_constant(const std::string& name, std::span<std::byte> value) const;

  /// For the variables that only AMD's compiler makes, whose images are all ELF files.
  template <class T>
  std::optional<T> constant_in_image(const std::string& name) const;

  void copy_kernel_descriptions(const Image& image);
  Result<uint64_t> build_indirect_calls(std::span<const tgt_entry> entries);
  Status write_environment(int device_count, uint64_t indirect_call_count);
  Status provide_heap(const Image& image);

  Device* device_;
  Module* module_;
  /// The image has the runtime from devicertl/, and not LLVM's.
  bool is_tenures_ = false;
  /// Taken from the image, which saves a copy from the device for each kernel.
  std::unordered_map<std::string, std::vector<std::byte>> constants_;
  bool is_checking_build_ = false;
  Buffer indirect_calls_;
  Buffer heap_;
};

}  // namespace tenure::openmp
