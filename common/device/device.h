#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/base/per_thread.h"
#include "common/device/backend.h"
#include "common/device/event_pool.h"
#include "common/device/memory_pool.h"
#include "common/device/module.h"
#include "common/device/pending_work.h"
#include "common/device/pinned_ranges.h"
#include "common/device/stream_pool.h"
#include "common/events/events.h"
#include "common/ownership/report.h"

namespace tenure {

class Buffer;

/// An opened device. It owns everything made on it and lends it out, so whatever a caller forgets
/// goes with it. Thread-safe. Errors name the operation and the device.
class Device {
 public:
  static Result<std::unique_ptr<Device>> open(backend::Driver& driver, PendingWork& pending,
                                              int ordinal, std::string label);

  int ordinal() const { return ordinal_; }
  /// "cuda device 0".
  const std::string& label() const { return label_; }
  const DeviceProperties& properties() const { return properties_; }
  const backend::Driver& driver() const { return driver_; }
  backend::Context& context() { return *context_; }
  PendingWork& pending_work() { return pending_; }

  /// Before it refuses, it waits for early frees and empties the cache.
  Result<DeviceAddress> allocate(size_t bytes, MemoryKind kind,
                                 Requester requester = Requester::kRuntime,
                                 Placement placement = {}) {
    const MemoryPool::Request request{bytes, kind, requester, placement};
    if (!records_memory_)
      if (const DeviceAddress reused = memory_.reuse(request); reused != DeviceAddress()) [[likely]]
        return reused;
    return allocate_and_record(request);
  }
  Status free(DeviceAddress address) {
    const size_t bytes = memory_.free(address);
    if (bytes == 0 || records_memory_) [[unlikely]]
      return record_free(address, bytes);
    return {};
  }
  /// Placement::like, unless allocations must end at their guards. That keeps the alignment of any
  /// type, whose size is a multiple of it.
  Placement placement_like(HostAddress object, HostAddress begin) const {
    return properties_.guards_allocations ? Placement() : Placement::like(object, begin);
  }
  /// Memory for Tenure's own use.
  Result<Buffer> allocate_buffer(size_t bytes, MemoryKind kind = MemoryKind::kDevice);
  std::optional<MemoryPool::Allocation> find_allocation(DeviceAddress address) {
    return memory_.find(address);
  }
  /// Whether `address` lies in an allocation that the host cannot reach.
  Result<bool> is_beyond_host(const void* address) {
    if (immediate_stream_)
      return false;
    if (memory_.is_device_memory(DeviceAddress(address)))
      return true;
    Result<bool> is_foreign = context_->is_foreign_device_memory(address);
    if (!is_foreign) [[unlikely]]
      return fail(is_foreign.error(), "preparing a copy on {}", label());
    return is_foreign;
  }

  /// Stream::upload and Stream::download for the data of a map. For has_device_addr, clang may map
  /// a device address as if it were the host's. CUDA's driver forgives that, and so must we.
  Status send(Stream& stream, DeviceAddress to, Range from) {
    if (TENURE_TRY(is_beyond_host(as_pointer(from.begin)))) [[unlikely]]
      return stream.copy(*this, to, DeviceAddress(from.begin), from.size());
    return stream.upload(to, from.bytes());
  }
  Status fetch(Stream& stream, Range to, DeviceAddress from) {
    if (TENURE_TRY(is_beyond_host(as_pointer(to.begin)))) [[unlikely]]
      return stream.copy(*this, DeviceAddress(to.begin), from, to.size());
    return stream.download(to.bytes(), from);
  }
  /// Whether kernels can follow a pointer to this memory, be it the host's or an allocation.
  bool can_reach(Range memory);

  Result<DeviceAddress> pin(std::span<std::byte> host_memory);
  Status unpin(const std::byte* start);
  /// The same for the host's side of a mapping. They fail only if the settings say "mandatory".
  Status pin_mapped(std::span<std::byte> host_memory);
  Status unpin_mapped(const std::byte* start);

  Result<Module*> load(const Image& image);
  void unload(Module& module);

  Result<Event*> acquire_event() { return events_.acquire(); }
  void release(Event& event) { events_.release(event); }
  Status synchronize(Event& event);

  Result<Stream*> acquire_stream() {
    return immediate_stream_ ? immediate_stream_.get() : streams_.acquire();
  }
  void release(Stream& stream) {
    if (!immediate_stream_)
      streams_.release(stream);
  }
  Stream* find_stream(void* native_handle) { return streams_.find(native_handle); }
  /// The one stream of a synchronous device, which needs no acquiring. Null on any other.
  Stream* immediate_stream() { return immediate_stream_.get(); }

  /// Calls `work` with a stream, and waits for what it queued, also when it fails.
  template <class Work>
  Status run_and_wait(Work&& work) {
    Stream& stream = *TENURE_TRY(acquire_stream());
    Status queued = work(stream);
    Status finished = stream.synchronize();
    release(stream);
    return queued ? std::move(finished) : std::move(queued);
  }
  Status upload_and_wait(DeviceAddress to, Bytes from);
  Status download_and_wait(std::span<std::byte> to, DeviceAddress from);

  struct Launches {
    std::atomic<uint64_t> count;
    /// The kernel that the thread is launching, and on a synchronous device is inside.
    std::atomic<const backend::Kernel*> running;
  };
  Launches& launches_of_this_thread() { return launches_.mine(); }
  uint64_t count_launches() const;
  /// Describes the kernels whose launches have not returned.
  std::vector<std::string> running_kernels() const;

  /// Keeps a caller's state until teardown, when it is destroyed while the device still works.
  void attach(std::unique_ptr<backend::Object> state);
  /// Lists something that the program forgot, and that such state or a module's has given back.
  void note_reclaimed(Leftover leftover);

  /// Runs the modules' destructors and destroys what is attached, at teardown.
  void finish_modules();
  /// Fills in what the program calls the allocations that it has left.
  using NameLeftovers = void(const Device& device, std::map<DeviceAddress, Leftover>& allocations);
  /// Adds what is still lent out. `name` may be null.
  void add_to(Report& report, NameLeftovers* name);

  /// Holds what a forked child of a synchronous device needs to find consistent.
  void lock();
  void unlock();

 private:
  Device(backend::Driver& driver, PendingWork& pending, int ordinal, std::string label,
         std::unique_ptr<backend::Context> context);

  Result<DeviceAddress> allocate_and_record(const MemoryPool::Request& request);
  /// `bytes` is 0 if the pool refused.
  Status record_free(DeviceAddress address, size_t bytes);
  void record_memory_use(int64_t change);

  const backend::Driver& driver_;
  PendingWork& pending_;
  const int ordinal_;
  const std::string label_;
  const DeviceProperties& properties_;
  const bool is_profiled_;
  /// Allocations are profiled or traced.
  const bool records_memory_;
  std::atomic<uint64_t> bytes_in_use_ = 0;
  PerThread<Launches> launches_;
  /// Guards both lists.
  std::mutex callers_mutex_;
  std::vector<std::unique_ptr<backend::Object>> attached_;
  std::vector<Leftover> reclaimed_;

  // Teardown runs from the last member to the first, with no work queued.
  const OnDevice<backend::Context> context_;
  MemoryPool memory_;
  PinnedRanges pins_;
  Modules modules_;
  EventPool events_;
  StreamPool streams_;
  std::unique_ptr<Stream> immediate_stream_;
};

/// Memory that Tenure itself holds. Like any other, it outlasts the queued work that may use it.
class Buffer {
 public:
  Buffer() = default;

  DeviceAddress address() const { return DeviceAddress(memory_.get()); }

 private:
  friend class Device;

  struct Free {
    Device* device;
    void operator()(std::byte* memory) const {
      report_failure(device->free(DeviceAddress(memory)));
    }
  };

  Buffer(Device& device, DeviceAddress address) : memory_(address.pointer(), Free{&device}) {}

  std::unique_ptr<std::byte, Free> memory_{nullptr, Free{}};
};

}  // namespace tenure
