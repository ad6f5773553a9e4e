#pragma once

// What a plugin implements: only what is particular to its device.
//
// Each object owns its driver handles and releases them in its destructor, so a factory returns a
// finished object or an error. The device layer pools these objects, destroys none while queued
// work may use it, and destroys each before the one that made it.
//
// Every method and destructor may run on any thread, beside others, and sets up whatever the driver
// needs there. None waits while holding a lock. An error names the driver call and gives the
// driver's text; the device layer adds the operation and the device.

#include <tenure/memory_checker.h>

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/device/types.h"
#include "common/image/image.h"
#include "common/ownership/system.h"

namespace tenure::backend {

/// The base of everything here: owned through a unique_ptr, and never copied or moved.
class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

/// One driver allocation, or one pinned range of host memory.
class Memory : public Object {
 public:
  virtual DeviceAddress address() const = 0;
};

struct KernelProperties {
  std::string name;
  uint32_t max_threads_per_block = 1;
  uint32_t static_shared_bytes = 0;
  /// The size of each parameter, if the image or the driver tells.
  std::optional<std::vector<uint32_t>> parameter_sizes;
  /// Then also where each lies in the block of arguments.
  std::vector<uint32_t> parameter_offsets;
};

class Kernel : public Object {
 public:
  explicit Kernel(KernelProperties properties) : properties_(std::move(properties)) {}
  const KernelProperties& properties() const { return properties_; }

 private:
  KernelProperties properties_;
};

/// One run of a kernel, as every layer from the caller to the driver sees it.
struct Launch {
  const Kernel& kernel;
  LaunchShape shape;
  std::span<const Argument> arguments;
  /// It constructs or destroys an image's variables, perhaps after libomp has shut down.
  bool is_housekeeping = false;
};

/// An image loaded on one device. It keeps no reference to the image's bytes.
class Module : public Object {
 public:
  /// Both give an empty value for a name that the module lacks.
  virtual Result<std::unique_ptr<Kernel>> find_kernel(const std::string& name) = 0;
  virtual Result<std::optional<DeviceRange>> find_global(const std::string& name) = 0;
};

/// A point in a stream. One that was never recorded has been reached. It can be recorded again, or
/// destroyed, while waits for an earlier recording are queued: they keep their meaning.
class Event : public Object {
 public:
  virtual Status synchronize() = 0;
};

/// Times work on one stream by the device's clock, for the profile. It can be used again.
class Stopwatch : public Object {
 public:
  struct Reading {
    /// From the start of `origin` until the work began.
    std::chrono::nanoseconds delay;
    std::chrono::nanoseconds duration;
  };

  /// The thread that queues the work calls these around it.
  virtual Status start() = 0;
  virtual Status stop() = 0;
  /// Once, after the stream was seen done. `origin` is this one, or an earlier one of the stream.
  virtual Result<Reading> read(const Stopwatch& origin) = 0;
};

class Context;

/// Work that runs in order. One thread at a time queues work, and any may wait or query; but all
/// threads share a synchronous device's stream. A copy's host memory lasts until the stream is seen
/// done, except the source of a small upload: libomptarget moves that, so read it at once.
class Stream : public Object {
 public:
  virtual Status upload(DeviceAddress to, Bytes from) = 0;
  virtual Status download(std::span<std::byte> to, DeviceAddress from) = 0;
  /// From this device to `destination`, which is this device or one that can_copy allows.
  virtual Status copy(Context& destination, DeviceAddress to, DeviceAddress from, size_t bytes) = 0;
  /// Repeats a pattern of 1, 2 or 4 bytes over `range`, which is aligned to it.
  virtual Status fill(DeviceRange range, Bytes pattern) = 0;
  /// The shape and arguments have been checked against the kernel's and device's properties.
  virtual Status launch(const Launch& launch) = 0;

  virtual Status record(Event& event) = 0;
  /// Later work on this stream waits for the event, which may be another device's.
  virtual Status wait(Event& event) = 0;

  /// Waits for all work queued before the call. After an error, none of it is still running.
  virtual Status synchronize() = 0;
  /// The same, but answers false rather than wait.
  virtual Result<bool> is_done() = 0;

  /// A synchronous device needs none.
  virtual Result<std::unique_ptr<Stopwatch>> create_stopwatch() {
    return fail("the device cannot time its work");
  }

  /// The vendor's handle for this stream, for interop. Unique among the device's streams.
  virtual void* native_handle() { return this; }
};

/// An opened device. What its objects share, such as hardware queues, are its members.
class Context : public Object {
 public:
  /// Aligned for any type. Running out is an Error::Kind::kOutOfMemory.
  virtual Result<std::unique_ptr<Memory>> allocate(size_t bytes, MemoryKind kind) = 0;
  /// Memory that another library pinned is left pinned afterwards.
  virtual Result<std::unique_ptr<Memory>> pin(std::span<std::byte> host_memory) = 0;
  /// The driver has accepted the image for this device.
  virtual Result<std::unique_ptr<Module>> load(const Image& image) = 0;
  virtual Result<std::unique_ptr<Stream>> create_stream() = 0;
  virtual Result<std::unique_ptr<Event>> create_event() = 0;

  /// Whether `address` is device memory of another library's, which the host cannot touch. It must
  /// be quick to say no.
  virtual Result<bool> is_foreign_device_memory(const void* /*address*/) { return false; }

  /// The vendor's handles, for interop.
  struct NativeHandles {
    void* context;
    void* device;
  };
  virtual NativeHandles native_handles() { return {this, this}; }
};

/// The vendor's library, opened and initialised. It has taken nothing on any device.
class Driver : public Object {
 public:
  /// Indexed by ordinal, and not empty.
  virtual std::span<const DeviceProperties> devices() const = 0;
  /// Whether a device can run an image of this back end's target, or else why not, naming both
  /// architectures.
  virtual Status check_compatible(const Image& image, int ordinal) const = 0;
  virtual bool can_copy(int from_ordinal, int to_ordinal) const = 0;
  virtual Result<std::unique_ptr<Context>> open(int ordinal) = 0;

  /// The library's tenure_mark_usable (tenure/memory_checker.h), if it has one.
  using MarkUsable = void (*)(uint64_t base, uint64_t bytes);
  virtual MarkUsable memory_checker() const { return nullptr; }
  /// Its tenure_allocate_heap_block and tenure_free_heap_block, if it has both.
  struct HeapChecker {
    uint64_t (*allocate)(uint64_t heap, uint64_t bytes, uint64_t alignment) = nullptr;
    void (*free)(uint64_t block) = nullptr;
  };
  virtual HeapChecker heap_checker() const { return {}; }
  /// Its tenure_note_data, if it says that it is checking.
  using NoteData = void (*)(const tenure_data_event* event);
  virtual NoteData data_checker() const { return nullptr; }
};

/// For open_driver, when the vendor's library has started and then cannot describe its devices.
inline Failure fail_to_list(std::string_view devices, const Error& cause) {
  return fail(Error::Kind::kFailedStart, "listing the {}: {}", devices, cause.message);
}

struct Description {
  /// "host", "cuda" or "amdgpu".
  std::string_view name;
  Target target;
  /// A vendor's library shuts itself down at exit and does not survive fork.
  bool has_vendor_library;
  /// The error says why there are no devices. It is not printed unless the user asks.
  Result<std::unique_ptr<Driver>> (*open_driver)();
};

/// Each plugin defines this.
extern const Description kDescription;

}  // namespace tenure::backend
