#pragma once

#include <tenure/plugin_abi.h>

#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/device/device_info.h"
#include "common/openmp/caller.h"
#include "common/openmp/device_runtime.h"
#include "common/openmp/region.h"
#include "common/rpc/server.h"

namespace tenure::openmp {

inline Bytes bytes_in(const tgt_image& image) {
  return {static_cast<const std::byte*>(image.begin), static_cast<const std::byte*>(image.end)};
}
inline std::span<const tgt_entry> entries_of(const tgt_image& image) {
  return {image.entries_begin, image.entries_end};
}

/// The flags of the program's `requires` directives.
void set_requirements(int64_t flags);
bool requires_unified_shared_memory();

/// An OpenMP image on one device, constructed and ready to launch. Its module owns it, and it runs
/// the image's destructors when it ends: once, whether by unloading or by teardown. Thread-safe.
class Program : public backend::Object {
 public:
  static Result<Program*> load(DeviceInfo& info, int ordinal, const tgt_image& record,
                               LlvmVersion compiler);
  /// Ends this object.
  void unload() { device_.unload(module_); }
  ~Program() override;

  tgt_binary handle() { return {reinterpret_cast<uintptr_t>(this)}; }
  static Program& of(tgt_binary binary) { return *reinterpret_cast<Program*>(binary.handle); }

  Device& device() const { return device_; }

  /// The region lives as long as this does.
  Result<const Region*> region(const std::string& name);
  Result<DeviceAddress> variable(const std::string& name, uint64_t size);

  /// Runs the destructors now, unless they have run.
  Status finish();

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
  Buffer destructor_array_;
  /// Null unless the image calls the host.
  std::unique_ptr<rpc::Server> rpc_server_;

  std::mutex mutex_;
  std::unordered_map<const backend::Kernel*, Region> regions_;
  /// Still to run, last first.
  std::vector<const backend::Kernel*> destructors_;
};

}  // namespace tenure::openmp
