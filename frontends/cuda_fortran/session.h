#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "common/device/device_info.h"
#include "frontends/cuda_fortran/array_descriptor.h"
#include "frontends/cuda_fortran/registry.h"

namespace tenure::cuda_fortran {

/// Where in the Fortran source a call was made. `file` may be null.
struct Location {
  const char* file = nullptr;
  int line = 0;

  /// "bump.cuf:26", or empty.
  std::string text() const;
};

inline constexpr std::string_view kDescriptorName = "array descriptor";
inline constexpr std::string_view kDataName = "array data";

/// The program's use of device 0, with its one default stream. The device owns this, and destroys
/// it at teardown, when it lists and frees what the program has left. Thread-safe.
class Session : public backend::Object {
 public:
  static Result<Session*> of(DeviceInfo& info);
  ~Session() override;

  /// `what` is one of the names above.
  Result<std::byte*> allocate(size_t bytes, MemoryKind kind, std::string_view what,
                              Location location);
  /// Returns at once. The block is reused only after the kernels queued so far have finished.
  Status free(const void* address);

  Result<DeviceRange> find_variable(const Registry::Symbol& variable);
  Status launch(const Registry::Symbol& kernel, const LaunchShape& shape, void** values);
  /// Follows all queued work, and has finished on return.
  Status copy(void* to, const void* from, size_t bytes);
  Status synchronize() { return stream_.synchronize(); }

 private:
  struct Block {
    size_t bytes;
    std::string_view what;
    Location location;
  };

  Session(DeviceInfo& info, Stream& stream)
      : info_(info), device_(stream.device()), stream_(stream) {}

  Result<Module*> load(const Registry::Symbol& symbol);
  bool is_in_variable(const void* address);
  const ArrayDescriptor* descriptor_to_snapshot(DeviceAddress address);

  DeviceInfo& info_;
  Device& device_;
  Stream& stream_;

  /// Held while work is queued, which is for one thread at a time. Also guards modules_.
  std::mutex queueing_;
  std::map<const std::string_view*, Module*> modules_;

  std::mutex blocks_mutex_;
  std::map<DeviceAddress, Block> blocks_;
  /// The modules' variables that the host has asked for, which no pool knows.
  std::map<DeviceAddress, DeviceRange> variables_;
};

}  // namespace tenure::cuda_fortran
