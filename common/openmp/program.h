#pragma once

#include <tenure/plugin_abi.h>

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/device/device_info.h"
#include "common/openmp/device_runtime.h"
#include "common/openmp/indirect_calls.h"
#include "common/openmp/llvm_version.h"
#include "common/openmp/region.h"
#include "common/rpc/server.h"

namespace tenure::openmp {

/// An OpenMP image on one device, constructed and ready to launch. Its module owns it, and it runs
/// the image's destructors when it ends: once, whether by unloading or by teardown. Thread-safe.
///
/// What is virtual runs the plugin's copy of the code, whoever calls: see PluginInterface.
class Program : public backend::Object {
 public:
  /// Nothing of it is read once it is loaded.
  struct Source {
    /// Bare: no offload binary wraps it.
    Bytes image;
    /// The host's. They name kernels, indirect functions, vtables, and up to 17 constructors.
    std::span<const tgt_entry> entries;
    LlvmVersion compiler;
    bool requires_unified_shared_memory;
  };

  /// Whether this device can run the image, or else why not.
  static Status check_image(const backend::Driver& driver, int ordinal, Bytes image);
  static Result<Program*> load(DeviceInfo& info, int ordinal, const Source& source);
  /// Ends this object.
  void unload() { device_.unload(module_); }
  ~Program() override;

  Device& device() const { return device_; }

  /// The region lives as long as this does.
  virtual Result<const Region*> region(const std::string& name);
  virtual Result<DeviceAddress> variable(const std::string& name, uint64_t size);

  /// Runs the destructors now, unless they have run.
  virtual Status finish();

 private:
  Program(Device& device, Module& module, LlvmVersion compiler)
      : device_(device), module_(module), compiler_(compiler) {}

  Status start(int device_count, const Image& image, std::span<const tgt_entry> entries);
  Status run_entry_constructors(std::span<const tgt_entry> entries);
  Status run_array_constructors(const Image& image);
  Status run_alone(const backend::Kernel& kernel);

  Device& device_;
  Module& module_;
  const LlvmVersion compiler_;
  /// Host images have none: they use libomp.
  std::optional<DeviceRuntime> runtime_;
  std::optional<HostIndirectCalls> host_calls_;
  Buffer destructor_array_;
  /// Null unless the image calls the host.
  std::unique_ptr<rpc::Server> rpc_server_;

  std::mutex mutex_;
  std::unordered_map<const backend::Kernel*, Region> regions_;
  /// Still to run, last first.
  std::vector<const backend::Kernel*> destructors_;
};

}  // namespace tenure::openmp
