#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/libraries/library.h"

namespace tenure::runtime {

/// The libraries that are registered, and their kernels. Thread-safe.
///
/// Registration runs under the dynamic loader's lock, and plugins take that lock to load images and
/// drivers, so no plugin is called while the registry is locked.
class Registry {
 public:
  /// What runs a target region on one device.
  struct Kernel {
    const openmp::Region* region;
    DeviceImage* image;
  };

  Registry();

  Status add(const tgt_descriptor& descriptor);

  /// Takes effect when the library is being closed. At exit it stays, since destructors that come
  /// later may still offload.
  void remove(const tgt_descriptor& descriptor);

  /// This may load an image.
  Result<Kernel> kernel(HostAddress region, int device_number);

  /// The major version of the compiler that built `code`, or else the newest in the process.
  int compiler_of(const void* code);

  /// Why there is no device, as the rest of a message.
  std::string explain_no_device();

  /// Changes whenever a library may be gone, with its kernels and strings.
  static uint64_t generation() { return generation_.load(std::memory_order_acquire); }

 private:
  struct Entry {
    Library* library;
    const char* name;
  };

  std::unique_ptr<Library> take(const tgt_descriptor& descriptor);

  static inline constinit std::atomic<uint64_t> generation_ = 0;
  std::mutex mutex_;
  std::unordered_map<const tgt_descriptor*, std::unique_ptr<Library>> libraries_;
  /// Libraries that instantiate the same template share its region.
  std::unordered_multimap<HostAddress, Entry> kernels_;
};

Registry& registry();

}  // namespace tenure::runtime
